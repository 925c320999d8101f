package io.flinktsp.oracle;

import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a transaction of the serial executor may use. */
final class Permissions {
  private final boolean all;

  // Whether each may be written. A partition goes by its first row.
  private final Map<Row, Boolean> rows = new LinkedHashMap<>();
  private final Map<Row, Boolean> partitions = new HashMap<>();
  private final Set<List<Object>> indexes = new HashSet<>();

  /** The counters that are declared for more than adding. */
  private final Set<Row> totals = new HashSet<>();

  /** Takes the programs whose pre-process has run. */
  Permissions(List<Program> declaring, long timestamp) {
    all = declaring.get(0).declaresNothing();
    for (Program program : all ? List.<Program>of() : declaring) {
      for (Instruction step : program.instructions()) {
        declare(step, new Row(step.table(), step.declaredKey(timestamp)));
      }
    }
  }

  /** Declares the row of an expiry action for writing, ahead of those of its pre-process. */
  void declareFirst(Row row) {
    Map<Row, Boolean> later = new LinkedHashMap<>(rows);
    rows.clear();
    declare(new Instruction(Program.Verb.DELETE, row.table(), row.key(), Declared.WRITE, 0), row);
    later.forEach(rows::putIfAbsent);
  }

  /** Tells whether the row may be used, and counts it among the {@link #rows} if it may. */
  boolean use(Row row, boolean write) {
    if (all) {
      rows.putIfAbsent(row, true);
    } else if (SharedTables.isCounter(row.table())) {
      return totals.contains(row);
    }
    return allows(rows.get(row), write) || allows(partitions.get(partitionOf(row)), write);
  }

  /** Tells whether a range with so many components of the row's key as its prefix may be read. */
  boolean mayAdd(Row row) {
    return use(row, true) || rows.containsKey(row);
  }

  boolean mayReadRange(Row row, int prefix) {
    return all
        || (prefix >= ModelTable.at(row.table()).partitionSize()
            && partitions.containsKey(partitionOf(row)));
  }

  /** Tells whether an instruction's index may be read, in its row's partition if it is local. */
  boolean mayReadIndex(Instruction step) {
    Row partition = partitionOf(new Row(step.table(), step.key()));
    boolean local = IndexSpan.indexOf(step).isLocal();
    if (all || indexes.contains(indexOf(step))) {
      return true;
    }
    if (local || ModelTable.at(step.table()).table().isUnpartitioned()) {
      return partitions.containsKey(partition)
          || written().anyMatch(row -> partitionOf(row).equals(partition));
    }
    return written().anyMatch(row -> row.table() == step.table());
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
    if (declared != Declared.ADD) {
      totals.add(row);
    }
    if (declared == Declared.READ_INDEX) {
      indexes.add(indexOf(step));
    } else if (declared == Declared.READ_PARTITION
        || declared == Declared.WRITE_PARTITION
        || ModelTable.at(row.table()).table().isUnpartitioned()) {
      partitions.merge(partitionOf(row), write, Boolean::logicalOr);
    } else {
      rows.merge(row, write, Boolean::logicalOr);
    }
  }

  private Stream<Row> written() {
    return Stream.concat(rows.entrySet().stream(), partitions.entrySet().stream())
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey);
  }

  private static List<Object> indexOf(Instruction step) {
    return List.of(step.table(), IndexSpan.indexOf(step));
  }

  private static boolean allows(Boolean mayWrite, boolean write) {
    return mayWrite != null && (mayWrite || !write);
  }

  private static Row partitionOf(Row row) {
    return new Row(row.table(), ModelTable.at(row.table()).firstInPartition(row.key()));
  }
}
