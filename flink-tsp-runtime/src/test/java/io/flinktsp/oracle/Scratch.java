package io.flinktsp.oracle;

import static io.flinktsp.oracle.Program.MISSING;
import static io.flinktsp.oracle.Program.hits;
import static io.flinktsp.oracle.Program.mix;
import static io.flinktsp.oracle.Program.numberOf;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.oracle.Program.Instruction;
import java.util.Comparator;
import java.util.HashMap;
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

  /** Whether a read of history has found what a read of the row would not. */
  boolean hasSeenThePast;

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
        case THROW_ABORT -> rejectIfHit(digest, step);
        case SWAP -> {
          Row first = new Row(row.table(), ModelTable.at(row.table()).firstInPartition(row.key()));
          long own = find(row);
          long other = find(first);
          write(row, other);
          write(first, own);
          digest = mix(mix(digest, own), other);
        }
        case LOOKUP, INDEX_KEYS, INDEX_ROWS, CHANGE_INDEX_ROWS -> digest = runIndex(step, digest);
        case AS_OF, VERSIONS -> digest = readPast(step, row, digest);
        case ADD -> {
          check(permissions.mayAdd(row));
          writes.put(row, Math.max(0, current(row)) + numberOf(digest));
        }
        case THROW, IGNORE -> {}
      }
    }
    return digest;
  }

  /** Deletes a row as its expiry does, without its trigger. */
  void expire(Row row) {
    permissions.declareFirst(row);
    writes.put(row, MISSING);
  }

  /** Returns the numbers in the unpartitioned table, in the natural order of its string keys. */
  List<Long> scanWhole() {
    return keysIn(ModelTable.WHOLE)
        .sorted(Comparator.comparing(key -> (String) ModelTable.at(ModelTable.WHOLE).key(key)))
        .map(key -> current(new Row(ModelTable.WHOLE, key)))
        .toList();
  }

  /** Those of ordered tables come first, and unique indexes last. */
  void checkInvariants() throws Stop {
    for (Row row : Stream.concat(orderedWrites(), plainWrites()).toList()) {
      if (!ModelTable.allows(row.table(), writes.get(row))) {
        throw new Stop(Status.REJECTED, ModelTable.reasonOf(row.table()));
      }
    }
    for (Row row : writes.keySet()) {
      if (sharesItsLabel(row)) {
        throw new Stop(Status.REJECTED, IndexedTables.TAKEN);
      }
    }
  }

  /** Returns what was written. The changes of plain tables come first. */
  Map<Row, Long> commit() {
    Map<Row, Long> changes = new LinkedHashMap<>();
    Stream.concat(plainWrites(), orderedWrites()).forEach(row -> changes.put(row, writes.get(row)));
    history.commit(timestamp, changes);
    return changes;
  }

  private boolean sharesItsLabel(Row row) {
    ModelTable<?, ?> model = ModelTable.at(row.table());
    if (model.table().indexes().isEmpty() || current(row) == MISSING) {
      return false;
    }
    Integer label = IndexedTables.labelOf(current(row));
    boolean local = model.table().indexes().get(0).isLocal();
    return label != null
        && keysIn(row.table())
            .filter(key -> key != row.key())
            .filter(
                key -> !local || model.firstInPartition(key) == model.firstInPartition(row.key()))
            .anyMatch(
                key -> label.equals(IndexedTables.labelOf(current(new Row(row.table(), key)))));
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
    check(!SharedTables.isCounter(step.table()));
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

  private long runIndex(Instruction step, long start) throws Stop {
    check(permissions.mayReadIndex(step));
    Map<Integer, Long> rows = new HashMap<>();
    keysIn(step.table()).forEach(key -> rows.put(key, current(new Row(step.table(), key))));
    boolean changes = step.verb() == Program.Verb.CHANGE_INDEX_ROWS;
    boolean readsRows = changes || step.verb() == Program.Verb.INDEX_ROWS;
    long digest = start;
    for (int key : IndexSpan.of(step).select(rows)) {
      Row row = new Row(step.table(), key);
      check(!readsRows || permissions.use(row, false));
      digest =
          Program.mixRow(
              digest, ModelTable.at(step.table()).key(key), readsRows ? rows.get(key) : 0);
      if (changes) {
        write(row, Program.changedBy(digest));
        write(new Row(step.table(), step.key()), Program.changedBy(~digest));
      }
    }
    return digest;
  }

  private long readPast(Instruction step, Row row, long start) throws Stop {
    Past past = Past.of(step, timestamp);
    check(permissions.use(row, false) && past.from() >= timestamp - Past.retentionOf(step));
    if (step.verb() == Program.Verb.AS_OF) {
      check(past.from() <= timestamp);
      long number = history.asOf(row, past.from());
      hasSeenThePast |= number != history.latest(row, timestamp);
      return mix(start, number);
    }
    long digest = start;
    for (History.Write version : history.versions(row, past)) {
      hasSeenThePast = true;
      digest = mix(mix(digest, timestamp - version.timestamp()), version.after());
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
    return found != MISSING ? found : SharedTables.isCounter(row.table()) ? 0 : ModelTable.DEFAULT;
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
