package io.flinktsp.oracle;

import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a transaction of the serial executor may use. */
final class Permissions {
  private final boolean all;

  // Whether each may be written. A partition goes by its first row.
  private final Map<Row, Boolean> rows = new LinkedHashMap<>();
  private final Map<Row, Boolean> partitions = new HashMap<>();

  /** Takes the programs whose pre-process has run. */
  Permissions(List<Program> declaring, long timestamp) {
    all = declaring.get(0).declaresNothing();
    for (Program program : all ? List.<Program>of() : declaring) {
      for (Instruction step : program.instructions()) {
        declare(step, new Row(step.table(), step.declaredKey(timestamp)));
      }
    }
  }

  /** Tells whether the row may be used, and counts it among the {@link #rows} if it may. */
  boolean use(Row row, boolean write) {
    if (all) {
      rows.putIfAbsent(row, true);
    }
    return allows(rows.get(row), write) || allows(partitions.get(partitionOf(row)), write);
  }

  /** Tells whether a range with so many components of the row's key as its prefix may be read. */
  boolean mayReadRange(Row row, int prefix) {
    return all
        || (prefix >= ModelTable.at(row.table()).partitionSize()
            && partitions.containsKey(partitionOf(row)));
  }

  /** Returns the single rows in the order of their declaration, or else of their first use. */
  Set<Row> rows() {
    return rows.keySet();
  }

  private void declare(Instruction step, Row row) {
    Declared declared = step.declared();
    boolean write = declared == Declared.WRITE || declared == Declared.WRITE_PARTITION;
    if (declared == Declared.NOT) {
      return;
    }
    if (declared == Declared.READ_PARTITION
        || declared == Declared.WRITE_PARTITION
        || ModelTable.at(row.table()).table().isUnpartitioned()) {
      partitions.merge(partitionOf(row), write, Boolean::logicalOr);
    } else {
      rows.merge(row, write, Boolean::logicalOr);
    }
  }

  private static boolean allows(Boolean mayWrite, boolean write) {
    return mayWrite != null && (mayWrite || !write);
  }

  private static Row partitionOf(Row row) {
    return new Row(row.table(), ModelTable.at(row.table()).firstInPartition(row.key()));
  }
}
