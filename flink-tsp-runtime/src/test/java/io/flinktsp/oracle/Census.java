package io.flinktsp.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * Reads of {@link ModelTable}s that sum a hash of each row, so that any wrong row shows.
 *
 * @param tables the indexes of the tables
 */
public record Census(List<Integer> tables) {
  /** What an answer comes to, be it a scan's or a fold's. */
  public record Answer(String request, long timestamp, long rows, long sum, String failure) {
    public static Answer late(String request, long timestamp) {
      return new Answer(request, timestamp, 0, 0, Reading.LATE);
    }

    public Answer at(long other) {
      return new Answer(request, other, rows, sum, failure);
    }
  }

  public ConsistentRead<Long> scan() {
    return overAll(ConsistentRead.scan("scan", Types.LONG));
  }

  public ConsistentRead<Long> fold() {
    return overAll(ConsistentRead.fold("fold", Types.LONG, Long::sum));
  }

  /** Returns the last timestamp of the period that has the given one. */
  public static long endOfPeriod(long timestamp, long period) {
    return (Math.floorDiv(timestamp, period) + 1) * period - 1;
  }

  /** Returns the answer that is due after a serial run. */
  public Answer answer(History history, String request, long timestamp) {
    List<Long> hashes =
        history.rowsAt(timestamp).entrySet().stream()
            .filter(row -> tables.contains(row.getKey().table()))
            .map(row -> hash(row.getKey().table(), row.getKey().keyText(), row.getValue()))
            .filter(Objects::nonNull)
            .toList();
    return new Answer(
        request, timestamp, hashes.size(), hashes.stream().mapToLong(h -> h).sum(), null);
  }

  /**
   * Sums up the answers, and asserts that each scan's rows came before its end and were counted.
   */
  public static List<Answer> answersIn(List<Reading<Long>> readings) {
    Map<String, List<Long>> open = new HashMap<>();
    List<Answer> answers = new ArrayList<>();
    for (Reading<Long> reading : readings) {
      String name = reading.request() + " at " + reading.timestamp();
      if (reading.kind() == Reading.Kind.ROW) {
        open.computeIfAbsent(name, unused -> new ArrayList<>()).add(reading.value());
        continue;
      }
      long sum = Objects.requireNonNullElse(reading.value(), 0L);
      if (open.containsKey(name)) {
        assertThat(open.get(name).size()).as("the rows of %s", name).isEqualTo(reading.rows());
        sum = open.remove(name).stream().mapToLong(h -> h).sum();
      }
      answers.add(
          new Answer(
              reading.request(), reading.timestamp(), reading.rows(), sum, reading.reason()));
    }
    assertThat(open).as("rows with no end").isEmpty();
    return answers;
  }

  private ConsistentRead<Long> overAll(ConsistentRead<Long> start) {
    ConsistentRead<Long> read = start;
    for (int table : tables) {
      read = over(read, table, ModelTable.at(table).table());
    }
    return read;
  }

  /** The mapper spoils each mutable value, which must not reach the table. */
  @SuppressWarnings("unchecked") // A model cannot be serialized, so the mapper looks it up.
  private static <K, V> ConsistentRead<Long> over(
      ConsistentRead<Long> read, int index, Table<K, V> table) {
    return read.over(
        table,
        (key, value) ->
            hash(
                index,
                ModelTable.textOf(key),
                Procedures.scribbleOn(value, (ModelTable<K, V>) ModelTable.at(index))));
  }

  /** Filters some rows out. */
  private static Long hash(int table, String key, long number) {
    return number % 7 == 0 ? null : Program.mix(Program.mix(table, key.hashCode()), number);
  }
}
