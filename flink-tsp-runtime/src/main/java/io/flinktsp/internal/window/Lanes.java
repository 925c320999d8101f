package io.flinktsp.internal.window;

import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.java.functions.KeySelector;

/** Keys for events that have none, and need only be spread evenly over the slices. */
public final class Lanes {
  /** So many events in a row take one lane, which fills its parcels. */
  private static final int EVENTS_PER_TURN = 512;

  private Lanes() {}

  /** Returns a selector of the keys from 0 to below {@code lanes}. */
  public static <T> KeySelector<T, Long> dealer(int lanes) {
    return new KeySelector<>() {
      private static final long serialVersionUID = 1L;

      private transient long lane;
      private transient int leftInTurn;

      @Override
      public Long getKey(T event) {
        if (leftInTurn-- == 0) {
          lane = ThreadLocalRandom.current().nextInt(lanes);
          leftInTurn = EVENTS_PER_TURN - 1;
        }
        return lane;
      }
    };
  }

  /** One lane's copy of a window's average. It is stored, by this class's name and components. */
  public record Average(long lane, long windowEnd, double value) {}
}
