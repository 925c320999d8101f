package io.flinktsp.benchmarks.trial;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Streaming Ledger's events.
 *
 * @param fill how many events at the start are replaced by one deposit to each key in turn
 */
record LedgerRequests(StreamingLedger ledger, long fill) implements Requests<Request> {
  @Override
  public Request get(long index) {
    Request request = ledger.event(index);
    return index < fill
        ? Request.deposit(index, index, index, request.units(), request.units())
        : request;
  }

  @Override
  public TypeInformation<Request> type() {
    return TypeInformation.of(Request.class);
  }

  @Override
  public int punctuationInterval() {
    return ledger.knobs().punctuationInterval();
  }

  @Override
  public Workload.Serial<Request> serial() {
    return ledger.serial();
  }

  @Override
  public List<DataStream<Outcome<Request, Long>>> outcomes(
      Contender system, DataStream<Request> events, int redisPort) {
    return Stream.ofNullable(system.apply(events, ledger, redisPort)).toList();
  }
}
