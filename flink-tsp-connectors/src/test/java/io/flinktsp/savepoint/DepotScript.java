package io.flinktsp.savepoint;

import io.flinktsp.oracle.Cue;
import io.flinktsp.savepoint.Depot.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@link Depot} is sent before and after its kept savepoints, and what it must answer. */
final class DepotScript {
  /**
   * Leaves six timers, s4 and s5 staged in the window, s6 in an open batch, four unreleased
   * purchases, and two open panes. The recent purchases of items 0 and 1 have expired.
   */
  static final List<Cue> BEFORE =
      List.of(
          ship("s0", 0, 1, 1),
          ship("s1", 1, 2, 2),
          ship("s2", 2, 3, 3),
          ship("s3", 3, 4, 4),
          ship("s4", 4, 5, 5),
          ship("s5", 5, 6, 6),
          ship("s6", 0, 7, 7),
          buy("b0", 0, 10, 10),
          buy("b1", 1, 20, 20),
          buy("c0", 0, 1, 30),
          buy("b2", 2, 30, 60),
          buy("b3", 3, 40, 70),
          buy("b4", 4, 50, 80),
          buy("b5", 5, 60, 90),
          buy("c3", 3, 4, 95),
          buy("u1", 1, 2, 105),
          buy("u2", 2, 3, 110),
          buy("u5", 5, 6, 120),
          buy("u4", 4, 5, 135),
          new Cue.Watermark(100));

  /** Six shipments and eight purchases. */
  static final int OUTCOMES_BEFORE = 14;

  /** Four aggregates of six items, for the one window that has closed. */
  static final int WINDOWS_BEFORE = 24;

  /** Retries b1, buys the other items again, fills the batch, and fires three of the timers. */
  static final List<Cue> MIDDLE =
      List.of(
          audit("late", 0, 100),
          buy("b1", 1, 20, 125),
          buy("n0", 0, 7, 140),
          buy("n3", 3, 8, 145),
          buy("n2", 2, 12, 146),
          buy("n4", 4, 10, 147),
          buy("n5", 5, 11, 148),
          ship("s7", 1, 8, 150),
          ship("s8", 5, 9, 151),
          new Cue.Watermark(204));

  static final List<String> MIDDLE_OUTCOMES =
      List.of(
          "audit late LATE null",
          "buy u1 COMMITTED 22 [b1, u1] none",
          "buy u2 COMMITTED 33 [b2, u2] b2",
          "buy u5 COMMITTED 66 [b5, u5] b5",
          "buy b1 DUPLICATE 20 [b1] none",
          "buy u4 COMMITTED 55 [b4, u4] none",
          "buy n0 COMMITTED 18 [b0, c0, n0] none",
          "buy n3 COMMITTED 52 [b3, c3, n3] c3",
          "buy n2 COMMITTED 45 [b2, u2, n2] u2",
          "buy n4 COMMITTED 65 [b4, u4, n4] u4",
          "buy n5 COMMITTED 77 [b5, u5, n5] u5",
          "ship s6 COMMITTED 8 [s0, s1, s2, s3]",
          "ship s7 COMMITTED 10 [s4, s5, s6, s7]",
          "ship s8 COMMITTED 15 [s4, s5, s6, s7]",
          "refund s0 COMMITTED 17",
          "refund s1 COMMITTED 20",
          "refund s2 COMMITTED 42");

  /** Retries b2, and audits each item after the last timer. */
  static final List<Cue> END =
      concat(
          List.of(buy("b2", 2, 30, 2000)),
          IntStream.range(0, 6).mapToObj(item -> audit("a" + item, item, 2001)).toList());

  static final List<String> END_OUTCOMES =
      List.of(
          "refund s3 COMMITTED 48",
          "refund s4 COMMITTED 60",
          "refund s5 COMMITTED 71",
          "refund s6 COMMITTED 10",
          "refund s7 COMMITTED 12",
          "refund s8 COMMITTED 62",
          "buy b2 DUPLICATE 30 [b2] none",
          "audit a0 COMMITTED 10 [8, 8, 8]",
          "audit a1 COMMITTED 12 [10, 10, 10]",
          "audit a2 COMMITTED 42 [3, 3, 3]",
          "audit a3 COMMITTED 48 [4, 4, 4]",
          "audit a4 COMMITTED 60 [5, 5, 5]",
          "audit a5 COMMITTED 62 [15, 15, 15]");

  private DepotScript() {}

  /** Returns the results of all windows that close after a kept savepoint. Retries count here. */
  static List<String> windowResults() {
    List<String> lines = new ArrayList<>();
    for (String sum : List.of("lot-sum", "serial-sum")) {
      lines.addAll(byItem(sum + " 0", 18, 42, 45, 52, 65, 77));
      lines.addAll(byItem(sum + " 100", 7, 22, 15, 8, 15, 17));
    }
    lines.addAll(
        byItem("top 0", "[10, 7]", "[20, 20]", "[30, 12]", "[40, 8]", "[50, 10]", "[60, 11]"));
    lines.addAll(byItem("top 100", "[7]", "[20, 2]", "[12, 3]", "[8]", "[10, 5]", "[11, 6]"));
    lines.addAll(byItem("median 0", 7, 20, 12, 8, 10, 11));
    lines.addAll(byItem("median 100", 7, 2, 3, 8, 5, 6));
    for (int start : List.of(1900, 2000)) {
      lines.add("lot-sum " + start + " 2 30");
      lines.add("serial-sum " + start + " 2 30");
      lines.add("top " + start + " 2 [30]");
      lines.add("median " + start + " 2 30");
    }
    lines.addAll(pairs(List.of("b0", "c0", "n0"), "s0", "s6"));
    lines.addAll(pairs(List.of("b1", "u1", "b1"), "s1", "s7"));
    lines.addAll(pairs(List.of("b2", "u2", "n2"), "s2"));
    lines.addAll(pairs(List.of("b3", "c3", "n3"), "s3"));
    lines.addAll(pairs(List.of("b4", "u4", "n4"), "s4"));
    lines.addAll(pairs(List.of("b5", "u5", "n5"), "s5", "s8"));
    return lines;
  }

  /** Returns the rows of a kept savepoint: table, item, value, and the deadline if there is one. */
  static List<String> rowsBefore() {
    List<String> rows = new ArrayList<>();
    DepotTables.TOTALS.forEach(t -> rows.addAll(byItem(t.table().name(), 11, 20, 30, 44, 50, 60)));
    DepotTables.SHIPPED.forEach(t -> rows.addAll(byItem(t.table().name(), 1, 2, 3, 4, 5, 6)));
    rows.addAll(
        List.of("recent 2 b2 110", "recent 3 c3 145", "recent 4 b4 130", "recent 5 b5 140"));
    rows.addAll(
        byItem(
            "baskets",
            basket(11, "b0", "c0"),
            basket(20, "b1"),
            basket(30, "b2"),
            basket(44, "b3", "c3"),
            basket(50, "b4"),
            basket(60, "b5")));
    return rows;
  }

  /** Returns the rows after {@link #MIDDLE}, when no purchase is recent. */
  static List<String> rowsAfterMiddle() {
    List<String> rows = new ArrayList<>();
    DepotTables.TOTALS.forEach(t -> rows.addAll(byItem(t.table().name(), 17, 20, 42, 52, 65, 77)));
    DepotTables.SHIPPED.forEach(t -> rows.addAll(byItem(t.table().name(), 8, 10, 3, 4, 5, 15)));
    rows.addAll(
        byItem(
            "baskets",
            basket(18, "b0", "c0", "n0"),
            basket(22, "b1", "u1"),
            basket(45, "b2", "u2", "n2"),
            basket(52, "b3", "c3", "n3"),
            basket(65, "b4", "u4", "n4"),
            basket(77, "b5", "u5", "n5")));
    return rows;
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static List<String> byItem(String prefix, Object... values) {
    return IntStream.range(0, values.length)
        .mapToObj(item -> prefix + " " + item + " " + values[item])
        .toList();
  }

  private static List<String> pairs(List<String> buys, String... ships) {
    return buys.stream()
        .flatMap(buy -> Stream.of(ships).map(ship -> "pair " + buy + " " + ship))
        .toList();
  }

  private static DepotTables.Basket basket(long amount, String... orders) {
    return new DepotTables.Basket(List.of(orders), amount);
  }

  private static Cue buy(String id, int item, long amount, long timestamp) {
    return new Cue.Send(0, new Order(id, item, amount), timestamp);
  }

  private static Cue ship(String id, int item, long amount, long timestamp) {
    return new Cue.Send(1, new Order(id, item, amount), timestamp);
  }

  private static Cue audit(String id, int item, long timestamp) {
    return new Cue.Send(2, new Order(id, item, 0), timestamp);
  }
}
