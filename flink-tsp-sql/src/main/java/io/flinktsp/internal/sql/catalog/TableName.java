package io.flinktsp.internal.sql.catalog;

import io.flinktsp.internal.sql.plan.TableOptions;
import java.util.Locale;
import java.util.Map;

/**
 * The name of a table in the catalog: that of a definition, and perhaps a suffix for one of its
 * sides.
 */
record TableName(String base, Side side) {
  /** What there is of a definition. */
  enum Side {
    /** The table or the transaction itself. */
    OWN,
    OUTCOMES,
    PLAN,
    SNAPSHOTS,
    SAVEPOINT;

    String suffix() {
      return this == OWN ? "" : "$" + name().toLowerCase(Locale.ROOT);
    }

    boolean existsFor(Map<String, String> options) {
      return switch (this) {
        case OWN -> true;
        case OUTCOMES, PLAN -> options.containsKey(TableOptions.TRANSACTION);
        case SNAPSHOTS -> options.containsKey(TableOptions.SNAPSHOT_PERIOD);
        case SAVEPOINT -> !options.containsKey(TableOptions.TRANSACTION);
      };
    }
  }

  static TableName of(String name) {
    for (Side side : Side.values()) {
      if (side != Side.OWN && name.endsWith(side.suffix())) {
        return new TableName(name.substring(0, name.length() - side.suffix().length()), side);
      }
    }
    return new TableName(name, Side.OWN);
  }

  @Override
  public String toString() {
    return base + side.suffix();
  }
}
