package io.flinktsp.internal.sql.run;

import io.flinktsp.internal.sql.row.SqlRow;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What some leading columns of a key must equal.
 *
 * @param columns for each, its one value, or the several of an {@code IN}
 */
public record KeyTerms(List<List<Value>> columns) implements Serializable {

  public KeyTerms first(int count) {
    return new KeyTerms(List.copyOf(columns.subList(0, count)));
  }

  /** Returns each combination of the values once. NULL equals nothing, and so is in none. */
  List<@Nullable Object[]> combinations(Frame frame) {
    @Nullable Object[] parts = new Object[columns.size()];
    int single = 0;
    for (; single < parts.length && columns.get(single).size() == 1; single++) {
      parts[single] = columns.get(single).get(0).of(frame);
      if (parts[single] == null) {
        return List.of();
      }
    }
    if (single == parts.length) {
      return Collections.singletonList(parts);
    }
    List<@Nullable Object[]> found = new ArrayList<>();
    combine(single, parts, frame, found);
    return found.stream().map(SqlRow::new).distinct().map(SqlRow::toArray).toList();
  }

  private void combine(
      int from, @Nullable Object[] parts, Frame frame, List<@Nullable Object[]> found) {
    if (from == parts.length) {
      found.add(parts);
      return;
    }
    List<Value> values = columns.get(from);
    for (int at = 0; at < values.size(); at++) {
      @Nullable Object[] own = at == values.size() - 1 ? parts : parts.clone();
      own[from] = values.get(at).of(frame);
      if (own[from] != null) {
        combine(from + 1, own, frame, found);
      }
    }
  }
}
