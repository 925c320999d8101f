package io.flinktsp.internal.flink;

import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;

/** Refuses a release of Flink that cannot keep our edges aligned. */
public final class FlinkVersion {
  private FlinkVersion() {}

  /** Asks for the method and not the number, since vendors patch and renumber their releases. */
  public static void check() {
    try {
      var unused = StreamPartitioner.class.getMethod("disableUnalignedCheckpoints");
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(
          ("flink-tsp needs Flink 1.20.1 or later, but this is Flink %s, which cannot keep single"
                  + " edges out of unaligned checkpoints. Upgrade Flink.")
              .formatted(EnvironmentInformation.getVersion()));
    }
  }
}
