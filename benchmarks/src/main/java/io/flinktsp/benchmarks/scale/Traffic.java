package io.flinktsp.benchmarks.scale;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import java.io.Serializable;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The events of a case, by their indexes. Each comes from an <i>origin</i>, such as a tenant or a
 * warehouse, and all of an origin's events come through one source, as from a partitioned topic.
 */
interface Traffic<E extends Workload.Event> extends Serializable {
  /** The origins repeat after so many events. That lets a source skip the others' at no cost. */
  int PERIOD = 1 << 17;

  /** The job's max parallelism. */
  int KEY_GROUPS = 128;

  int origins();

  /** Returns which of so many sources has an origin. */
  int sourceOf(int origin, int sources);

  E event(long index, int origin);

  TypeInformation<E> type();

  /** Returns how many events a watermark has for each shard. */
  default int eventsPerShard() {
    return 10_240;
  }

  DataStream<Outcome<E, Long>> outcomes(DataStream<E> events);

  Workload.Serial<E> serial();

  default int[] originsOfAPeriod() {
    return new SplittableRandom(1).ints(PERIOD, 0, origins()).toArray();
  }

  default Digest replay(long events) {
    int[] origins = originsOfAPeriod();
    Workload.Serial<E> serial = serial();
    Digest digest = new Digest();
    for (long index = 0; index < events; index++) {
      digest.add(index, serial.apply(event(index, origins[(int) (index % PERIOD)])));
    }
    return digest;
  }
}
