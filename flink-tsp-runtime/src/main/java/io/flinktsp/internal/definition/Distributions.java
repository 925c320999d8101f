package io.flinktsp.internal.definition;

import io.flinktsp.api.Table;
import java.math.BigDecimal;

/** Refuses what a table cannot have if it is on every shard. */
final class Distributions {
  private Distributions() {}

  static void check(Table<?, ?> table) {
    if (table.isReference() || table.isCounter()) {
      refuseIf(table.isOrdered(), table, "partitions");
      refuseIf(!table.indexes().isEmpty(), table, "index");
      refuseIf(table.history().isPresent(), table, "history");
      refuseIf(table.expiryAction().isPresent(), table, "action on expiry");
    }
    if (table.isCounter()) {
      refuseIf(table.expiry().isPresent(), table, "expiry");
      refuseIf(table.hasInvariants(), table, "invariant");
      refuseIf(!table.triggers().isEmpty(), table, "trigger");
      Object start = table.defaultValue().orElseThrow();
      refuseIf(
          start instanceof BigDecimal decimal ? decimal.signum() != 0 : !start.equals(0L),
          table,
          "default but zero");
    }
  }

  static void checkWatched(Table<?, ?> table) {
    refuseIf(table.isCounter(), table, "change stream");
  }

  private static void refuseIf(boolean has, Table<?, ?> table, String what) {
    if (has) {
      throw new IllegalArgumentException(
          "Table '%s' is %s, so it can have no %s. Leave out one or the other."
              .formatted(
                  table.name(),
                  table.isCounter() ? "a table of counters" : "a reference table",
                  what));
    }
  }
}
