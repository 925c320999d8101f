package io.flinktsp.oracle;

import static io.flinktsp.oracle.Program.MISSING;
import static io.flinktsp.oracle.Program.hits;
import static io.flinktsp.oracle.Program.mix;
import static io.flinktsp.oracle.Program.numberOf;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.oracle.Program.Instruction;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One transaction of the serial executor, with the writes that it has not committed. */
final class Scratch {
  /** Ends a transaction that does not commit. */
  static final class Stop extends Exception {
    private static final long serialVersionUID = 1L;

    final Status status;

    Stop(Status status, String detail) {
      super(detail, null, false, false);
      this.status = status;
    }
  }

  private final History history;
  private final long timestamp;
  private final Permissions permissions;
  private final Map<Row, Long> writes = new LinkedHashMap<>();

  /** Takes the programs whose pre-process has declared the rows. */
  Scratch(History history, long timestamp, List<Program> declaring) {
    this.history = history;
    this.timestamp = timestamp;
    permissions = new Permissions(declaring, timestamp);
  }

  /** Returns the digest. */
  long run(Program program) throws Stop {
    long digest = program.id();
    for (Instruction step : program.instructions()) {
      Row row = new Row(step.table(), step.usedKey(timestamp, digest));
      if (step.verb() == Program.Verb.THROW && hits(digest, step.argument())) {
        throw new Stop(Status.FAILED, "ArithmeticException");
      }
      switch (step.verb()) {
        case GET, SCRIBBLE -> digest = mix(digest, get(row));
        case FIND -> digest = mix(digest, find(row));
        case PUT -> write(row, step.argument());
        case PUT_DIGEST -> write(row, numberOf(digest));
        case MODIFY -> {
          write(row, numberOf(mix(digest, get(row))));
          digest = mix(digest, find(row));
        }
        case DELETE -> {
          digest = mix(digest, find(row) == MISSING ? 0 : 1);
          write(row, MISSING);
        }
        case REQUIRE -> {
          rejectIfHit(digest, step);
          find(row);
        }
        case ENSURE -> rejectIfHit(find(row), step);
        case RANGE, RANGE_ACROSS, CHANGE_RANGE -> digest = runRange(step, digest);
        case THROW, IGNORE -> {}
      }
    }
    return digest;
  }

  /** Returns the numbers in the unpartitioned table, in the natural order of its string keys. */
  List<Long> scanWhole() {
    return keysIn(ModelTable.WHOLE)
        .sorted(Comparator.comparing(key -> (String) ModelTable.at(ModelTable.WHOLE).key(key)))
        .map(key -> current(new Row(ModelTable.WHOLE, key)))
        .toList();
  }

  /** Those of ordered tables come first. */
  void checkInvariants() throws Stop {
    for (Row row : Stream.concat(orderedWrites(), plainWrites()).toList()) {
      if (!ModelTable.allows(row.table(), writes.get(row))) {
        throw new Stop(Status.REJECTED, ModelTable.reasonOf(row.table()));
      }
    }
  }

  /** The changes of plain tables come first. */
  void commit() {
    Map<Row, Long> changes = new LinkedHashMap<>();
    Stream.concat(plainWrites(), orderedWrites()).forEach(row -> changes.put(row, writes.get(row)));
    history.commit(timestamp, changes);
  }

  private Stream<Row> plainWrites() {
    return permissions.rows().stream()
        .filter(row -> writes.containsKey(row) && !ModelTable.at(row.table()).isOrdered());
  }

  /** Tables are in the order of their first writes, and so are the rows of each. */
  private Stream<Row> orderedWrites() {
    return writes.keySet().stream()
        .map(Row::table)
        .distinct()
        .filter(table -> ModelTable.at(table).isOrdered())
        .flatMap(table -> writes.keySet().stream().filter(row -> row.table() == table));
  }

  private long runRange(Instruction step, long start) throws Stop {
    ModelTable<?, ?> model = ModelTable.at(step.table());
    Span span = Span.of(step);
    check(permissions.mayReadRange(new Row(step.table(), step.key()), span.prefix().size()));
    Map<Integer, Long> found = new LinkedHashMap<>();
    for (int key : span.select(keysIn(step.table()), model)) {
      found.put(key, current(new Row(step.table(), key)));
    }
    long digest = start;
    for (Map.Entry<Integer, Long> row : found.entrySet()) {
      digest = Program.mixRow(digest, model.key(row.getKey()), row.getValue());
      if (step.verb() == Program.Verb.CHANGE_RANGE) {
        write(new Row(step.table(), row.getKey()), Program.changedBy(digest));
      }
    }
    return digest;
  }

  /** Returns the keys of the rows that exist. */
  private Stream<Integer> keysIn(int table) {
    return Stream.concat(history.rows().stream(), writes.keySet().stream())
        .filter(row -> row.table() == table && current(row) != MISSING)
        .map(Row::key)
        .distinct();
  }

  private long current(Row row) {
    return writes.getOrDefault(row, history.latest(row, timestamp));
  }

  private long find(Row row) throws Stop {
    check(permissions.use(row, false));
    return current(row);
  }

  private long get(Row row) throws Stop {
    long found = find(row);
    if (found == MISSING && !ModelTable.hasDefault(row.table())) {
      throw new Stop(Status.FAILED, "NoSuchElementException");
    }
    return found == MISSING ? ModelTable.DEFAULT : found;
  }

  private void write(Row row, long number) throws Stop {
    long before = find(row);
    check(permissions.use(row, true));
    writes.put(row, number);
    if (before != MISSING || number != MISSING) {
      fireTrigger(row, before, number);
    }
  }

  private void fireTrigger(Row row, long before, long after) throws Stop {
    int table = row.table();
    if (table == ModelTable.WHOLE || table == MoreTables.STOCK) {
      int first = ModelTable.at(table).firstInPartition(row.key());
      if (row.key() != first) {
        write(new Row(table, first), numberOf(mix(before, after)));
      }
    } else if (table == MoreTables.GUARDED && MoreTables.isVetoed(after)) {
      throw new Stop(Status.REJECTED, MoreTables.VETOED);
    }
  }

  private static void rejectIfHit(long number, Instruction step) throws Stop {
    if (hits(number, step.argument())) {
      throw new Stop(Status.REJECTED, step.toString());
    }
  }

  private static void check(boolean allowed) throws Stop {
    if (!allowed) {
      throw new Stop(Status.FAILED, "IllegalArgumentException");
    }
  }
}
