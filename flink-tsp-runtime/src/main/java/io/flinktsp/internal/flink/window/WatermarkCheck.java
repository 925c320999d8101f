package io.flinktsp.internal.flink.window;

import io.flinktsp.internal.window.Parcel;
import java.io.IOException;
import java.util.BitSet;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a bundler becomes sure that no store is ahead of its watermark, which one may be after a
 * restore or while the bundler was idle.
 *
 * <p>The bundler sends a probe with its watermark to each slice. A store that is not ahead then
 * never will be, since Flink now holds its watermark to that bundler's. It clears its slices in a
 * global aggregate in the JobManager, where the bundler looks. A lost call only delays that.
 */
final class WatermarkCheck {
  private static final Logger LOG = LoggerFactory.getLogger(WatermarkCheck.class);

  private final GlobalAggregateManager manager;
  private final String name;

  WatermarkCheck(GlobalAggregateManager manager, String name) {
    this.manager = manager;
    this.name = name;
  }

  /** Returns how many slices have cleared the probe's token. A new token starts from none. */
  int clearedSlices(Parcel.Probe probe) {
    return clear(probe, 0, 0);
  }

  /** Clears the slices from {@code from} to before {@code to}. Blocks for a round trip. */
  int clear(Parcel.Probe probe, int from, int to) {
    try {
      return manager.updateGlobalAggregate(
          "tsp/window/" + name + "/" + probe.sender(),
          new long[] {probe.token(), from, to},
          new Counting());
    } catch (IOException e) {
      LOG.debug("'{}' could not reach the JobManager, and will try again", name, e);
      return 0;
    }
  }

  private static final class Cleared {
    final BitSet slices = new BitSet();
    long token;
  }

  /** Takes arrays, because Flink's RPC cannot load the job's classes. */
  private static final class Counting implements AggregateFunction<long[], Cleared, Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public Cleared createAccumulator() {
      return new Cleared();
    }

    @Override
    public Cleared add(long[] call, Cleared cleared) {
      if (call[0] == cleared.token) {
        cleared.slices.set((int) call[1], (int) call[2]);
      } else if (call[1] == call[2]) {
        cleared.token = call[0];
        cleared.slices.clear();
      }
      return cleared;
    }

    @Override
    public Integer getResult(Cleared cleared) {
      return cleared.slices.cardinality();
    }

    @Override
    public Cleared merge(Cleared first, Cleared second) {
      throw new UnsupportedOperationException("Flink merges no global aggregate");
    }
  }
}
