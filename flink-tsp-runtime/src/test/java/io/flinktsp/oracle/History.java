package io.flinktsp.oracle;

import static io.flinktsp.oracle.Program.MISSING;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** All that a serial run has written, from which follow its rows at any time, and its changes. */
public final class History {
  private final Map<Row, Write> latest = new HashMap<>();
  private final List<List<Write>> commits = new ArrayList<>();

  /** Returns the change stream of one of the watched tables. */
  public List<Delta> changes(int table, List<Integer> watched) {
    List<Delta> stream = new ArrayList<>();
    Map<Long, Long> perTimestamp = new HashMap<>();
    for (List<Write> commit : commits) {
      List<Write> all =
          commit.stream()
              .filter(write -> watched.contains(write.row.table()))
              .filter(write -> write.before != MISSING || write.after != MISSING)
              .toList();
      if (all.isEmpty()) {
        continue;
      }
      long ordinal = perTimestamp.merge(all.get(0).timestamp, 1L, Long::sum) - 1;
      List<Write> own = all.stream().filter(write -> write.row.table() == table).toList();
      for (int i = 0; i < own.size(); i++) {
        Write write = own.get(i);
        stream.add(
            new Delta(
                write.row.keyText(),
                write.before,
                write.after,
                write.timestamp,
                ordinal,
                i == own.size() - 1,
                all.size()));
      }
    }
    return stream;
  }

  void commit(long timestamp, Map<Row, Long> values) {
    List<Write> writes = new ArrayList<>();
    values.forEach(
        (row, value) -> writes.add(new Write(row, latest(row, timestamp), value, timestamp)));
    writes.forEach(write -> latest.put(write.row, write));
    commits.add(writes);
  }

  /** Returns a row's number for a transaction that comes after all so far. */
  long latest(Row row, long timestamp) {
    return latest.containsKey(row) ? latest.get(row).at(timestamp) : MISSING;
  }

  /** Returns every row that was ever written. */
  Set<Row> rows() {
    return latest.keySet();
  }

  /** Returns the rows that exist after all transactions at or below the timestamp. */
  Map<Row, Long> rowsAt(long timestamp) {
    Map<Row, Long> rows = new HashMap<>();
    commits.stream()
        .flatMap(List::stream)
        .filter(write -> write.timestamp <= timestamp)
        .forEach(write -> rows.put(write.row, write.at(timestamp)));
    rows.values().removeIf(number -> number == MISSING);
    return rows;
  }

  private record Write(Row row, long before, long after, long timestamp) {
    long at(long now) {
      Optional<Duration> expiry = ModelTable.at(row.table()).table().expiry();
      return expiry.isPresent() && now > timestamp + expiry.get().toMillis() ? MISSING : after;
    }
  }
}
