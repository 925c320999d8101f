package io.flinktsp.internal.window.grouping;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.window.hybrid.HybridMemory;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.Kpa;
import io.flinktsp.internal.window.kpa.KpaSorter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A key pointer array for one step of making a wave, and the choice between it and the usual way.
 * Where the user has not chosen, both are timed now and then, and the faster is used. For one
 * thread at a time. Memory is taken on first use.
 */
public final class KpaGrouping implements AutoCloseable {
  /** Less work than this cannot be timed, and is not worth a sort. */
  private static final int LEAST_ITEMS = 256;

  // Of each period, the first rounds go to the two ways in turn.
  private static final int ROUNDS_PER_PERIOD = 1024;
  private static final int TRIAL_ROUNDS = 16;

  private final Settings settings;
  private @Nullable Open open;

  private int round;
  private double leastKpaNanos = Double.MAX_VALUE;
  private double leastUsualNanos = Double.MAX_VALUE;

  public KpaGrouping(Settings settings) {
    this.settings = settings;
  }

  /** Tells whether the next round, of so many items, should go by KPA. */
  public boolean isChosen(int items) {
    if (settings.grouping() != TspOptions.Grouping.AUTO) {
      return settings.grouping() == TspOptions.Grouping.KPA;
    }
    return items >= LEAST_ITEMS
        && (round < TRIAL_ROUNDS ? round % 2 == 1 : leastKpaNanos < leastUsualNanos);
  }

  /** Takes what a round has cost. The best of each way counts, as the others met a disturbance. */
  public void count(boolean byKpa, int items, long nanos) {
    if (items < LEAST_ITEMS) {
      return;
    }
    if (round == 0) {
      leastKpaNanos = Double.MAX_VALUE;
      leastUsualNanos = Double.MAX_VALUE;
    }
    if (round < TRIAL_ROUNDS && byKpa) {
      leastKpaNanos = Math.min(leastKpaNanos, (double) nanos / items);
    } else if (round < TRIAL_ROUNDS) {
      leastUsualNanos = Math.min(leastUsualNanos, (double) nanos / items);
    }
    round = (round + 1) % ROUNDS_PER_PERIOD;
  }

  /** Returns the pairs that {@code filler} adds, in a stable order by key, until the next call. */
  public Pairs sort(Consumer<Pairs> filler) {
    if (open == null) {
      // A wave's limits bound the size, and nothing could be done about a refusal.
      HybridMemory memory = HybridMemory.open(settings.hbm(), Long.MAX_VALUE);
      open =
          new Open(memory, new Kpa(memory.arrays(), Impact.URGENT), new KpaSorter(memory.arrays()));
    }
    open.kpa.clear();
    Pairs pairs = new Pairs(open.kpa);
    filler.accept(pairs);
    open.sorter.sort(open.kpa);
    return pairs;
  }

  /** Keys, each with a number that points to something of the caller's. */
  public static final class Pairs {
    private final Kpa kpa;

    private Pairs(Kpa kpa) {
      this.kpa = kpa;
    }

    public void add(long key, long pointer) {
      kpa.add(key, pointer);
    }

    public int size() {
      return kpa.size();
    }

    public long key(int index) {
      return kpa.key(index);
    }

    public long pointer(int index) {
      return kpa.pointer(index);
    }

    /** Returns the index after the last pair that has the key of this one. */
    public int endOfRun(int index) {
      return kpa.endOfRun(index);
    }
  }

  @Override
  public void close() {
    if (open != null) {
      open.memory.close();
      open = null;
    }
  }

  private record Open(HybridMemory memory, Kpa kpa, KpaSorter sorter) {}
}
