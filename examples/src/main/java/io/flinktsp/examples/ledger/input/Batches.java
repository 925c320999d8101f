package io.flinktsp.examples.ledger.input;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Survey} finds out about batches: the rows that share a value of that column and a
 * time.
 */
final class Batches implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * Where an invalid row is, by its batch's id. With no readable time, it spoils every batch of its
   * value.
   */
  private final Map<String, String> spoiled = new HashMap<>();

  private boolean any;

  /** Returns null for a row that runs alone. */
  static @Nullable String idOf(Row row, @Nullable Time time) {
    String value = row.get(Column.BATCH);
    return value.isEmpty()
        ? null
        : (time == null ? "" : time.timestamp() + "." + time.fraction()) + "/" + value;
  }

  void addValid(Row row) {
    any |= idOf(row, null) != null;
  }

  void addInvalid(Row row, String place, ReadOptions options) {
    String id = idOf(row, row.timeIfReadable(options));
    if (id != null) {
      spoiled.putIfAbsent(id, place);
    }
  }

  /** Tells whether any valid row is in a batch. */
  boolean any() {
    return any;
  }

  /** Returns where an invalid row of this one's batch is, if there is one. */
  @Nullable String problemOf(Row row, Time time) {
    return spoiled.isEmpty()
        ? null
        : spoiled.getOrDefault(idOf(row, time), spoiled.get(idOf(row, null)));
  }
}
