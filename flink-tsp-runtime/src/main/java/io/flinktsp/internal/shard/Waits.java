package io.flinktsp.internal.shard;

import static java.util.stream.Collectors.joining;

import io.flinktsp.internal.exchange.Lending;
import io.flinktsp.internal.key.RowKey;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * For how long a shard has had nothing to run because of another, by function and by row. The
 * thread that steps the shard writes this, and metrics read it as best they can.
 */
public final class Waits {
  private static final int TRACKED = 256;

  private final long[] byInput;
  private final long[] byTable;

  /** By table and key. Guarded by this. */
  private final Map<Map.Entry<Integer, RowKey>, Long> byRow = new HashMap<>();

  private Lending.@Nullable Obstacle obstacle;
  private long sinceNanos;

  public Waits(int inputs, int tables) {
    byInput = new long[inputs];
    byTable = new long[tables];
  }

  void begin(Lending.Obstacle found, LongSupplier clockNanos) {
    if (obstacle == null) {
      obstacle = found;
      sinceNanos = clockNanos.getAsLong();
    }
  }

  void end(LongSupplier clockNanos) {
    Lending.Obstacle ended = obstacle;
    if (ended == null) {
      return;
    }
    obstacle = null;
    long nanos = clockNanos.getAsLong() - sinceNanos;
    byInput[ended.input()] += nanos;
    if (ended.table() >= 0) {
      byTable[ended.table()] += nanos;
    }
    if (ended.key() != null) {
      count(Map.entry(ended.table(), ended.key()), nanos);
    }
  }

  public long nanosOfInput(int input) {
    return byInput[input];
  }

  public long nanosOfTable(int table) {
    return byTable[table];
  }

  /** Returns about what share of the waiting for a table was for one row or partition. */
  public synchronized double highestShare(int table) {
    return Math.min(
        1, (double) HotKeys.highestOf(byRow, table) / (double) Math.max(1, byTable[table]));
  }

  /** Lists the rows and partitions that have been waited for longest, each with about how long. */
  public synchronized String describe(int limit, BiFunction<Integer, RowKey, String> names) {
    return byRow.entrySet().stream()
        .sorted(Map.Entry.<Map.Entry<Integer, RowKey>, Long>comparingByValue().reversed())
        .limit(limit)
        .map(
            row ->
                names.apply(row.getKey().getKey(), row.getKey().getValue())
                    + " "
                    + TimeUnit.NANOSECONDS.toMillis(row.getValue())
                    + " ms")
        .collect(joining(", "));
  }

  /** Taking the median from all makes room, and costs a row that is often waited for little. */
  private synchronized void count(Map.Entry<Integer, RowKey> row, long nanos) {
    byRow.merge(row, nanos, Long::sum);
    if (byRow.size() > TRACKED) {
      long median = byRow.values().stream().sorted().skip(TRACKED / 2).findFirst().orElseThrow();
      byRow.replaceAll((key, sum) -> sum - median);
      byRow.values().removeIf(sum -> sum <= 0);
    }
  }
}
