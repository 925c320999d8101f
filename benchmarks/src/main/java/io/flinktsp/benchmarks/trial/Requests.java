package io.flinktsp.benchmarks.trial;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Workloads;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A trial's input, and what the systems make of it.
 *
 * @param <E> the type of the events
 */
interface Requests<E extends Workload.Event> extends Serializable {
  E get(long index);

  TypeInformation<E> type();

  default int punctuationInterval() {
    return Workloads.STREAMING_LEDGER.defaults().build().punctuationInterval();
  }

  /** Returns how many events fill the tables before the warm-up. */
  default long fill() {
    return 0;
  }

  /** Returns fresh tables in plain Java. */
  Workload.Serial<E> serial();

  /**
   * Returns streams that have one outcome for each event between them, or none if the system is
   * only the generator and the sink.
   */
  List<DataStream<Outcome<E, Long>>> outcomes(Contender system, DataStream<E> events, int port);

  /** Returns the digest of running the first {@code events} events one at a time. */
  default Digest replay(long events) {
    Workload.Serial<E> serial = serial();
    Digest digest = new Digest();
    for (long index = 0; index < events; index++) {
      digest.add(index, serial.apply(get(index)));
    }
    return digest;
  }
}
