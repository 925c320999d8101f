package io.flinktsp.oracle;

import io.flinktsp.api.Change;
import java.util.List;
import java.util.Optional;

/** A {@link Change} of a {@link ModelTable}, with the numbers that its values stand for. */
public record Delta(
    String key, long before, long after, long timestamp, long ordinal, boolean last, int size) {
  /** Takes the changes of the table at this index. */
  @SuppressWarnings("unchecked") // The caller knows the table.
  public static List<Delta> of(int table, List<?> changes) {
    ModelTable<?, Object> model = (ModelTable<?, Object>) ModelTable.at(table);
    return ((List<Change<Object, Object>>) changes)
        .stream()
            .map(
                change ->
                    new Delta(
                        ModelTable.textOf(change.key()),
                        model.numberOrMissing(Optional.ofNullable(change.before())),
                        model.numberOrMissing(Optional.ofNullable(change.after())),
                        change.timestamp(),
                        change.ordinal(),
                        change.isLastInTable(),
                        change.transactionSize()))
            .toList();
  }

  public Delta at(long other) {
    return new Delta(key, before, after, other, ordinal, last, size);
  }
}
