package io.flinktsp.internal.window.kpa;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Random keys of the shapes that sorts stumble on, and plain lists to compare KPAs with. */
final class Samples {
  static final List<ToLongFunction<Random>> KEYS =
      List.of(
          Random::nextLong,
          Random::nextInt,
          random -> 7,
          random -> random.nextInt(11) - 5,
          random -> random.nextInt(100_000),
          random -> (long) random.nextInt(3) << 32 | random.nextInt(500),
          random -> (long) random.nextInt(4) << 62 | random.nextInt(40),
          random -> random.nextLong() >> random.nextInt(64),
          random -> 1L << random.nextInt(64),
          random -> new Random(random.nextInt(30)).nextLong(),
          random -> (random.nextBoolean() ? Long.MAX_VALUE : Long.MIN_VALUE) ^ random.nextInt(2));

  private Samples() {}

  /** Returns pairs whose pointers count up, so that a change of order shows. */
  static List<Pair> pairs(Random random, ToLongFunction<Random> keys, int size) {
    return IntStream.range(0, size).mapToObj(i -> new Pair(keys.applyAsLong(random), i)).toList();
  }

  static Kpa kpaOf(Allocator allocator, List<Pair> pairs) {
    Kpa kpa = new Kpa(allocator, Impact.HIGH);
    pairs.forEach(pair -> kpa.add(pair.key(), pair.pointer()));
    return kpa;
  }

  static List<Pair> pairsOf(Kpa kpa) {
    return IntStream.range(0, kpa.size())
        .mapToObj(i -> new Pair(kpa.key(i), kpa.pointer(i)))
        .toList();
  }

  static RecordBundle bundleOf(Allocator allocator, RecordLayout layout, List<Row> rows) {
    byte[] bytes = bytesOf(layout, rows);
    RecordBundle bundle = new RecordBundle(allocator, layout, bytes.length, Impact.LOW);
    bundle.append(bytes, 0, bytes.length);
    return bundle;
  }

  static byte[] bytesOf(RecordLayout layout, List<Row> rows) {
    int bytes = rows.stream().mapToInt(row -> layout.fixedBytes() + row.tail().length()).sum();
    ByteBuffer out = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    for (Row row : rows) {
      out.putLong(row.first()).putLong(row.second());
      if (layout.hasTail()) {
        out.putInt(row.tail().length());
        row.tail().chars().forEach(c -> out.put((byte) c));
      }
    }
    return out.array();
  }

  /** Follows the KPA's pointers. */
  static List<Row> rowsOf(Kpa kpa, RecordLayout layout) {
    List<Row> rows = new ArrayList<>();
    for (Pair pair : pairsOf(kpa)) {
      long pointer = pair.pointer();
      byte[] tail = new byte[layout.tailBytes(pointer)];
      layout.copyTail(pointer, tail, 0);
      rows.add(
          new Row(
              RecordLayout.column(pointer, 0),
              RecordLayout.column(pointer, 1),
              new String(tail, StandardCharsets.US_ASCII)));
    }
    return rows;
  }

  record Pair(long key, long pointer) {}

  record Row(long first, long second, String tail) {}
}
