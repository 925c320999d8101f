package io.flinktsp.benchmarks.windows;

import static java.util.stream.Collectors.averagingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.flinktsp.examples.windows.Pipelines;
import io.flinktsp.examples.windows.PowerGrid.Sample;
import io.flinktsp.examples.windows.Ysb;
import io.flinktsp.window.WindowAverage;
import io.flinktsp.window.Windowed;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;

/** The results of one window in plain Java, with no start or end. */
final class References {
  private References() {}

  static Stream<?> ysb(List<Ysb.AdEvent> events) {
    return results(
        events.stream()
            .filter(event -> event.eventType() == Ysb.VIEW)
            .collect(groupingBy(Ysb.AdEvent::campaign, counting())),
        views -> views);
  }

  static Stream<?> topK(List<Tuple2<Long, Long>> pairs) {
    return results(
        byKey(pairs),
        values -> values.stream().sorted(Comparator.reverseOrder()).limit(Pipelines.K).toList());
  }

  static Stream<?> sum(List<Tuple2<Long, Long>> pairs) {
    return results(byKey(pairs), values -> values.stream().mapToLong(v -> v).sum());
  }

  static Stream<?> median(List<Tuple2<Long, Long>> pairs) {
    return results(
        byKey(pairs), values -> values.stream().sorted().toList().get((values.size() - 1) / 2));
  }

  static Stream<?> average(List<Tuple2<Long, Long>> pairs) {
    return results(byKey(pairs), values -> values.stream().collect(averagingLong(v -> v)));
  }

  static Stream<?> averageAll(List<Tuple2<Long, Long>> pairs) {
    return Stream.of(new WindowAverage(0, 0, mean(pairs)));
  }

  static Stream<?> uniqueCount(List<Tuple2<Long, Long>> pairs) {
    return results(byKey(pairs), values -> values.stream().distinct().count());
  }

  static Stream<?> join(List<Tuple2<Long, Long>> left, List<Tuple2<Long, Long>> right) {
    Map<Long, List<Long>> partners = byKey(right);
    return left.stream()
        .flatMap(
            l ->
                partners.getOrDefault(l.f0, List.of()).stream().map(r -> Tuple3.of(l.f0, l.f1, r)));
  }

  static Stream<?> filter(List<Tuple2<Long, Long>> pairs, List<Tuple2<Long, Long>> reference) {
    double mean = mean(reference);
    return pairs.stream().filter(pair -> pair.f1 > mean);
  }

  static Stream<?> powerGrid(List<Sample> samples) {
    double all = samples.stream().collect(averagingLong(Sample::milliwatts));
    Map<Long, Long> highPlugs =
        samples.stream()
            .collect(groupingBy(Sample::plugId, averagingLong(Sample::milliwatts)))
            .entrySet()
            .stream()
            .filter(plug -> plug.getValue() > all)
            .collect(groupingBy(plug -> Sample.houseOf(plug.getKey()), counting()));
    long most = Collections.max(highPlugs.values());
    return results(highPlugs, count -> count).filter(house -> house.value() == most);
  }

  private static double mean(List<Tuple2<Long, Long>> pairs) {
    return pairs.stream().collect(averagingLong(pair -> pair.f1));
  }

  private static Map<Long, List<Long>> byKey(List<Tuple2<Long, Long>> pairs) {
    return pairs.stream().collect(groupingBy(pair -> pair.f0, mapping(pair -> pair.f1, toList())));
  }

  private static <A, V> Stream<Windowed<Long, V>> results(
      Map<Long, A> byKey, Function<A, V> figure) {
    return byKey.entrySet().stream()
        .map(entry -> new Windowed<>(0, 0, entry.getKey(), figure.apply(entry.getValue())));
  }
}
