package io.flinktsp.internal.format;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.definition.Definition;
import java.util.List;

/**
 * Unreleased transactions in a snapshot. The job that restores them may number its inputs and
 * tables differently.
 *
 * @param tables the names of the tables, by the indexes that the bundle uses
 */
public record StoredBundle(List<String> tables, Bundle bundle) {
  /** Returns the bundle as the given input of a restored job, or throws if it lacks a table. */
  public Bundle restore(Definition definition, int input) {
    List<String> current = definition.tableNames();
    int[] indexes = tables.stream().mapToInt(current::indexOf).toArray();
    DeclaredKeys keys = bundle.keys();
    Bundle restored = new Bundle(input, bundle.size(), keys.size());
    for (int index = 0; index < bundle.size(); index++) {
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
          bundle.ordinal(index),
          bundle.event(index));
    }
    return restored.seal(bundle.arrival().afterRestore());
  }
}
