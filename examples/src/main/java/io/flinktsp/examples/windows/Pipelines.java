package io.flinktsp.examples.windows;

import io.flinktsp.window.KeyedWindows;
import io.flinktsp.window.WindowAverage;
import io.flinktsp.window.Windowed;
import io.flinktsp.window.Windows;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The eight simple pipelines, over pairs of a key and a value. */
public final class Pipelines {
  public static final Duration WINDOW = Duration.ofSeconds(1);
  public static final int K = 10;
  public static final TypeInformation<Tuple2<Long, Long>> PAIRS =
      Types.TUPLE(Types.LONG, Types.LONG);
  public static final TypeInformation<Tuple3<Long, Long, Long>> JOINED =
      Types.TUPLE(Types.LONG, Types.LONG, Types.LONG);

  static final Windows WINDOWS = Windows.tumbling(WINDOW);

  private Pipelines() {}

  public static DataStream<Windowed<Long, List<Long>>> topK(DataStream<Tuple2<Long, Long>> pairs) {
    return byKey(pairs).topK("top", K, pair -> pair.f1).results();
  }

  public static DataStream<Windowed<Long, Long>> sum(DataStream<Tuple2<Long, Long>> pairs) {
    return byKey(pairs).sum("sum", pair -> pair.f1).results();
  }

  public static DataStream<Windowed<Long, Long>> median(DataStream<Tuple2<Long, Long>> pairs) {
    return byKey(pairs).median("median", pair -> pair.f1).results();
  }

  public static DataStream<Windowed<Long, Double>> average(DataStream<Tuple2<Long, Long>> pairs) {
    return byKey(pairs).average("average", pair -> pair.f1).results();
  }

  public static DataStream<WindowAverage> averageAll(DataStream<Tuple2<Long, Long>> pairs) {
    return WINDOWS.averageAll("average of all", pairs, pair -> pair.f1).results();
  }

  public static DataStream<Windowed<Long, Long>> uniqueCount(DataStream<Tuple2<Long, Long>> pairs) {
    return byKey(pairs).uniqueCount("unique", pair -> pair.f1).results();
  }

  /** Gives the key and both values of each two pairs that share a key and a window. */
  public static DataStream<Tuple3<Long, Long, Long>> join(
      DataStream<Tuple2<Long, Long>> left, DataStream<Tuple2<Long, Long>> right) {
    return byKey(left)
        .join("join", right, pair -> pair.f0, (l, r) -> Tuple3.of(l.f0, l.f1, r.f1), JOINED)
        .results();
  }

  /** Keeps the pairs whose value is above the average of the reference's values in their window. */
  public static DataStream<Tuple2<Long, Long>> filter(
      DataStream<Tuple2<Long, Long>> pairs, DataStream<Tuple2<Long, Long>> reference) {
    return WINDOWS
        .filter("filter", pairs, reference, pair -> pair.f1, (pair, average) -> pair.f1 > average)
        .results();
  }

  /** Returns 64 random bits that depend on the index alone, as SplitMix64 does. */
  public static long randomBits(long index) {
    long bits = (index + 1) * 0x9E37_79B9_7F4A_7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58_476D_1CE4_E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D0_49BB_1331_11EBL;
    return bits ^ (bits >>> 31);
  }

  private static KeyedWindows<Tuple2<Long, Long>, Long> byKey(
      DataStream<Tuple2<Long, Long>> pairs) {
    return WINDOWS.byKey(pairs, pair -> pair.f0);
  }
}
