package io.flinktsp.benchmarks.trial;

import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.sql.Client;
import io.flinktsp.benchmarks.sql.PostgresTpcc;
import io.flinktsp.benchmarks.sql.SqliteTpcc;
import io.flinktsp.benchmarks.tpcc.Call;
import io.flinktsp.benchmarks.tpcc.Wholesale;
import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The calls of the {@link Wholesale} supplier. */
record TpccRequests(Wholesale wholesale) implements Requests<Call> {
  @Override
  public Call get(long index) {
    return wholesale.call(index);
  }

  @Override
  public TypeInformation<Call> type() {
    return Wholesale.CALLS;
  }

  @Override
  public int punctuationInterval() {
    return 1_024;
  }

  @Override
  public long fill() {
    return wholesale.loadingCalls();
  }

  @Override
  public Workload.Serial<Call> serial() {
    return wholesale.loop();
  }

  @Override
  public List<DataStream<Outcome<Call, Long>>> outcomes(
      Contender system, DataStream<Call> calls, int port) {
    return switch (system) {
      case TSP, TSP_1_WORKER -> List.of(wholesale.runOn(calls));
      case NOOP -> List.of();
      case POSTGRES ->
          List.of(Client.outcomes(calls, new PostgresTpcc(wholesale.population(), port)));
      case SQLITE -> List.of(Client.outcomes(calls, new SqliteTpcc(wholesale.population())));
      default -> throw new IllegalArgumentException(system + " has no TPC-C");
    };
  }
}
