package io.flinktsp.window;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Every operator on one stream, once ours and once from Flink's windows, as lines of text. Lateness
 * depends on a race where there are two inputs, so those operators get the punctual sales only.
 */
final class Operators {
  private final Duration size;
  private final Duration slide;
  private final Duration offset;

  Operators(long size, long slide, long offset) {
    this.size = Duration.ofMillis(size);
    this.slide = Duration.ofMillis(slide);
    this.offset = Duration.ofMillis(offset);
  }

  DataStream<String> ours(DataStream<Sale> sales) {
    Windows windows = Windows.sliding(size, slide).withOffset(offset);
    KeyedWindows<Sale, Long> byItem = windows.byKey(sales, Sale::item);
    KeyedWindows<Sale, String> byShop = windows.byKey(sales, Sale::shop);
    WindowOutput<Windowed<String, Long>, Sale> sum = byShop.sum("sum", Sale::cents);
    DataStream<Sale> even = half(sales, 0);
    DataStream<Sale> odd = half(sales, 1);
    return all(
        List.of(
            lines("sum", sum.results()),
            lines("late", sum.late()),
            lines("average", byItem.average("average", Sale::cents).results()),
            lines("median", byItem.median("median", Sale::cents).results()),
            lines("top", byShop.topK("top", 3, Sale::cents).results()),
            lines("unique", byItem.uniqueCount("unique", Sale::cents).results()),
            lines("all", windows.averageAll("all", sales, Sale::cents).results()),
            lines(
                "join",
                windows
                    .byKey(even, Sale::item)
                    .join("join", odd, Sale::item, (a, b) -> a + " " + b, Types.STRING)
                    .results()),
            lines(
                "filter",
                windows
                    .filter("filter", even, odd, Sale::cents, (sale, mean) -> sale.cents() > mean)
                    .results())));
  }

  DataStream<String> flinks(DataStream<Sale> sales) {
    SlidingEventTimeWindows windows = SlidingEventTimeWindows.of(size, slide, offset);
    OutputTag<Sale> late = new OutputTag<>("late", sales.getType());
    SingleOutputStreamOperator<String> byShop =
        sales
            .keyBy(Sale::shop)
            .window(windows)
            .sideOutputLateData(late)
            .apply(
                (shop, window, events, out) -> {
                  List<Long> cents = sortedCents(events);
                  out.collect(line("sum", window, shop, cents.stream().mapToLong(c -> c).sum()));
                  out.collect(
                      line(
                          "top",
                          window,
                          shop,
                          cents.stream().sorted(Comparator.reverseOrder()).limit(3).toList()));
                },
                Types.STRING);
    DataStream<String> byItem =
        sales
            .keyBy(Sale::item)
            .window(windows)
            .apply(
                (item, window, events, out) -> {
                  List<Long> cents = sortedCents(events);
                  out.collect(line("average", window, item, mean(events)));
                  out.collect(line("median", window, item, cents.get((cents.size() - 1) / 2)));
                  out.collect(line("unique", window, item, cents.stream().distinct().count()));
                },
                Types.STRING);
    DataStream<WindowAverage> overAll =
        sales
            .windowAll(windows)
            .apply(
                (window, events, out) ->
                    out.collect(
                        new WindowAverage(window.getStart(), window.getEnd(), mean(events))),
                TypeInformation.of(WindowAverage.class));
    DataStream<String> joined =
        half(sales, 0)
            .join(half(sales, 1))
            .where(Sale::item)
            .equalTo(Sale::item)
            .window(windows)
            .apply((Sale a, Sale b) -> a + " " + b, Types.STRING);
    DataStream<Sale> filtered =
        half(sales, 0)
            .coGroup(half(sales, 1))
            .where(sale -> 0, Types.INT)
            .equalTo(sale -> 0, Types.INT)
            .window(windows)
            .apply(
                (Iterable<Sale> even, Iterable<Sale> odd, Collector<Sale> out) -> {
                  double mean = mean(odd);
                  for (Sale sale : even) {
                    if (sale.cents() > mean) {
                      out.collect(sale);
                    }
                  }
                },
                sales.getType());
    return all(
        List.of(
            byShop,
            byItem,
            lines("late", byShop.getSideOutput(late)),
            lines("all", overAll),
            lines("join", joined),
            lines("filter", filtered)));
  }

  private static DataStream<Sale> half(DataStream<Sale> sales, int parity) {
    return sales
        .filter(sale -> sale.punctual() && Math.floorMod(sale.cents(), 2) == parity)
        .setParallelism(sales.getParallelism());
  }

  private static <T> DataStream<String> lines(String name, DataStream<T> stream) {
    return stream
        .map(value -> name + " " + value, Types.STRING)
        .setParallelism(stream.getParallelism());
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private static DataStream<String> all(List<DataStream<String>> streams) {
    return streams.stream().reduce((first, second) -> first.union(second)).orElseThrow();
  }

  private static String line(String name, TimeWindow window, Object key, Object value) {
    return name + " " + new Windowed<>(window.getStart(), window.getEnd(), key, value);
  }

  private static List<Long> sortedCents(Iterable<Sale> sales) {
    return StreamSupport.stream(sales.spliterator(), false).map(Sale::cents).sorted().toList();
  }

  private static double mean(Iterable<Sale> sales) {
    return sortedCents(sales).stream().mapToLong(cents -> cents).average().orElse(Double.NaN);
  }
}
