package io.flinktsp.oracle;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;

/** What the serial executor has yet to do. A timestamp has events, then expiries, then timers. */
final class SerialQueue {
  /** The reach of what runs at the end of the input, however far off it is. */
  static final long ENDLESS = Long.MAX_VALUE;

  private static final long EVENT = 0;
  private static final long EXPIRY = 1;
  private static final long TIMER = 2;
  private static final long TIMER_IN_PARTITION = 3;

  private static final Comparator<Due> ORDER =
      Comparator.comparingLong(Due::timestamp).thenComparing(Due::place, Span::compare);

  /**
   * Something to do.
   *
   * @param place orders those of a timestamp, and arrival breaks the last ties
   * @param name what it can be cancelled by, or null
   * @param reach how far beyond the last event or watermark it may be, and still run at the end
   */
  private record Due(
      long timestamp,
      List<Object> place,
      Object name,
      long reach,
      Integer partition,
      LongConsumer action) {}

  private final List<Due> waiting = new ArrayList<>();
  private long latest = Long.MIN_VALUE;
  private ToLongFunction<Integer> lastTimes = partition -> Long.MIN_VALUE;

  void addEvent(long timestamp, long orderKey, LongConsumer action) {
    latest = Math.max(latest, timestamp);
    add(new Due(timestamp, List.of(EVENT, orderKey), null, ENDLESS, null, action));
  }

  /** Takes the time of the row's last write, and its table's place among the operator's. */
  void addExpiry(Row row, long written, int tablePlace, LongConsumer action) {
    ModelTable<?, ?> model = ModelTable.at(row.table());
    long expiry = model.table().expiry().orElseThrow().toMillis();
    List<Object> place = new ArrayList<>(List.of(EXPIRY, tablePlace));
    place.addAll(model.components(row.key()));
    add(new Due(written + expiry, place, row, expiry, null, action));
  }

  void addTimer(long timestamp, Integer partition, LongConsumer action) {
    addTimer(timestamp, null, ENDLESS, partition, action);
  }

  void addTimer(long timestamp, Object name, long reach, Integer partition, LongConsumer action) {
    // Partitions share no row, so their order shows only in a change stream. For these three it is
    // that of their numbers.
    List<Object> place =
        partition == null ? List.of(TIMER) : List.of(TIMER_IN_PARTITION, partition);
    add(new Due(timestamp, place, name, reach, partition, action));
  }

  /** Takes, by partition or null, how far its shard has seen time go before the end. */
  void noteLastTimes(ToLongFunction<Integer> times) {
    lastTimes = times;
  }

  /** Takes a timer's name or an expiring row, and tells whether anything was pending for it. */
  boolean cancel(Object name) {
    return waiting.removeIf(due -> name.equals(due.name));
  }

  void runUpTo(long watermark) {
    boolean ends = watermark == Long.MAX_VALUE;
    latest = ends ? latest : Math.max(latest, watermark);
    while (!waiting.isEmpty() && waiting.get(0).timestamp <= watermark) {
      Due next = waiting.remove(0);
      if (!ends
          || next.reach == ENDLESS
          || next.timestamp
              <= Math.max(latest, lastTimes.applyAsLong(next.partition)) + next.reach) {
        next.action.accept(next.timestamp);
      }
    }
  }

  /** Moves all to a clock that is so much ahead. */
  void postpone(long millis) {
    latest += millis;
    waiting.replaceAll(
        due ->
            new Due(
                due.timestamp + millis, due.place, due.name, due.reach, due.partition, due.action));
  }

  private void add(Due due) {
    int at = waiting.size();
    while (at > 0 && ORDER.compare(waiting.get(at - 1), due) > 0) {
      at--;
    }
    waiting.add(at, due);
  }
}
