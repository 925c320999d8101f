package io.flinktsp.internal.format;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.bundle.LateEvent;
import io.flinktsp.internal.bundle.Stub;
import io.flinktsp.internal.definition.Definition;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Unreleased transactions in the store. The job that restores them may number its inputs and tables
 * differently, and have other shards.
 *
 * @param tables the names of the tables, by the indexes that the bundle uses
 * @param bundle the transactions. Its input index means nothing.
 */
public record StoredBundle(List<String> tables, Bundle bundle) {
  /**
   * Returns the transactions as the given input of a restored job: without stubs, older by a
   * restore, and with copies of the events. Throws if the job lacks one of their tables.
   */
  public Bundle restore(Definition definition, int input, UnaryOperator<Object> eventCopier) {
    List<String> current = definition.tableNames();
    int[] indexes = tables.stream().mapToInt(current::indexOf).toArray();
    DeclaredKeys keys = bundle.keys();
    Bundle restored = new Bundle(input, bundle.size(), keys.size());
    for (int index = 0; index < bundle.size(); index++) {
      if (bundle.event(index) instanceof Stub) {
        continue;
      }
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        int table = indexes[keys.table(key)];
        if (table < 0) {
          throw new IllegalStateException(
              ("The restored state has unreleased transactions on table '%s', which '%s' no longer"
                      + " has. Keep the table until they have run.")
                  .formatted(tables.get(keys.table(key)), definition.name()));
        }
        restored.keys().add(table, keys.code(key), keys.body(key), keys.isWrite(key));
      }
      restored.add(
          bundle.timestamp(index),
          bundle.orderKey(index),
          bundle.arrival(index).afterRestore(),
          bundle.ordinal(index),
          LateEvent.copyOf(bundle.event(index), eventCopier));
    }
    return restored;
  }
}
