package io.flinktsp.internal.shard;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Wave;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** The rows that a shard's transactions have declared most of late, from a sample of them. */
public final class HotKeys {
  /** A prime, so that traffic with a period is not sampled in step with it. */
  private static final int TRANSACTIONS_PER_SAMPLE = 17;

  private static final int MAX_KEYS_PER_SAMPLE = 64;
  private static final int TRACKED = 4096;
  private static final long HALF_LIFE_SAMPLES = 1 << 16;

  // By table and key. Guarded by this, as metrics are read by other threads.
  private final Map<Map.Entry<Integer, RowKey>, Long> counts = new HashMap<>();
  private long samples;

  private int untilSample;

  synchronized void sample(Wave wave) {
    for (; untilSample < wave.size(); untilSample += TRANSACTIONS_PER_SAMPLE) {
      Bundle bundle = wave.bundle(untilSample);
      DeclaredKeys keys = bundle.keys();
      int first = bundle.firstKey(wave.index(untilSample));
      int end = Math.min(bundle.endKey(wave.index(untilSample)), first + MAX_KEYS_PER_SAMPLE);
      for (int key = first; key < end; key++) {
        counts.merge(
            Map.entry(keys.table(key), new RowKey(keys.code(key), keys.body(key))), 1L, Long::sum);
      }
      if (++samples >= HALF_LIFE_SAMPLES) {
        samples /= 2;
        counts.replaceAll((row, count) -> count / 2);
      }
      // Misra and Gries: taking one from all makes room, and costs a frequent row little.
      while (counts.size() > TRACKED) {
        counts.replaceAll((row, count) -> count - 1);
        counts.values().removeIf(count -> count <= 0);
      }
    }
    untilSample -= wave.size();
  }

  /** Returns the share of transactions that declare a table's hottest row. */
  public synchronized double highestShare(int table) {
    return (double) highestOf(counts, table) / (double) Math.max(1, samples);
  }

  /** Returns the highest number that any of a table's rows has, or 0. */
  static long highestOf(Map<Map.Entry<Integer, RowKey>, Long> byRow, int table) {
    return byRow.entrySet().stream()
        .filter(row -> row.getKey().getKey() == table)
        .mapToLong(Map.Entry::getValue)
        .max()
        .orElse(0);
  }

  /** Lists the hottest rows, each with the share of transactions that declare it. */
  public synchronized String describe(int limit, BiFunction<Integer, RowKey, String> names) {
    return counts.entrySet().stream()
        .sorted(Map.Entry.<Map.Entry<Integer, RowKey>, Long>comparingByValue().reversed())
        .limit(limit)
        .map(
            entry ->
                String.format(
                    Locale.ROOT,
                    "%s %.1f%%",
                    names.apply(entry.getKey().getKey(), entry.getKey().getValue()),
                    100.0 * entry.getValue() / (double) samples))
        .collect(Collectors.joining(", "));
  }
}
