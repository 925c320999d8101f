package io.flinktsp.oracle;

import static io.flinktsp.oracle.Program.MISSING;
import static io.flinktsp.oracle.Program.hits;
import static io.flinktsp.oracle.Program.mix;
import static io.flinktsp.oracle.Program.numberOf;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
  private final List<Instruction> declared;
  private final Map<Row, Long> writes = new LinkedHashMap<>();

  /** Takes the programs whose pre-process has declared the rows. */
  Scratch(History history, long timestamp, List<Program> declaring) {
    this.history = history;
    this.timestamp = timestamp;
    declared =
        declaring.stream()
            .flatMap(program -> program.instructions().stream())
            .filter(step -> step.declared() != Declared.NOT)
            .toList();
  }

  /** Returns the digest. */
  long run(Program program) throws Stop {
    long digest = program.id();
    for (Instruction step : program.instructions()) {
      Row row = new Row(step.table(), step.key());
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
        case REQUIRE, ENSURE -> {
          long found = find(row);
          if (hits(step.verb() == Program.Verb.REQUIRE ? digest : found, step.argument())) {
            throw new Stop(Status.REJECTED, step.toString());
          }
        }
        case THROW, IGNORE -> {}
      }
    }
    return digest;
  }

  /** Returns the numbers in the unpartitioned table, in the natural order of its string keys. */
  List<Long> scanWhole() {
    Map<Row, Long> rows = history.latestOf(ModelTable.WHOLE);
    rows.putAll(writes);
    return rows.entrySet().stream()
        .filter(row -> row.getKey().table() == ModelTable.WHOLE && row.getValue() != MISSING)
        .sorted(
            Comparator.comparing(row -> (String) ModelTable.typedWhole().key(row.getKey().key())))
        .map(Map.Entry::getValue)
        .toList();
  }

  void checkInvariants() throws Stop {
    if (!writes.keySet().stream()
        .allMatch(row -> ModelTable.allows(row.table(), writes.get(row)))) {
      throw new Stop(Status.REJECTED, ModelTable.UNLUCKY);
    }
  }

  /**
   * Changes come in the order in which rows were declared, or in an unpartitioned table written.
   */
  void commit() {
    Map<Row, Long> ordered = new LinkedHashMap<>();
    for (Instruction step : declared) {
      Row row = new Row(step.table(), step.key());
      if (writes.containsKey(row) && step.table() != ModelTable.WHOLE) {
        ordered.put(row, writes.get(row));
      }
    }
    ordered.putAll(writes);
    history.commit(timestamp, ordered);
  }

  private long find(Row row) throws Stop {
    check(row, Declared.READ);
    return writes.getOrDefault(row, history.latest(row, timestamp));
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
    check(row, Declared.WRITE);
    writes.put(row, number);
    if (row.table() == ModelTable.WHOLE
        && row.key() != 0
        && (before != MISSING || number != MISSING)) {
      writes.put(new Row(ModelTable.WHOLE, 0), numberOf(mix(before, number)));
    }
  }

  private void check(Row row, Declared atLeast) throws Stop {
    if (declared.stream()
        .noneMatch(
            step ->
                step.table() == row.table()
                    && (step.key() == row.key() || row.table() == ModelTable.WHOLE)
                    && step.declared().compareTo(atLeast) >= 0)) {
      throw new Stop(Status.FAILED, "IllegalArgumentException");
    }
  }
}
