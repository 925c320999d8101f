package io.flinktsp.oracle;

import static io.flinktsp.oracle.Program.MISSING;
import static io.flinktsp.oracle.Program.hits;
import static io.flinktsp.oracle.Program.mix;
import static io.flinktsp.oracle.Program.numberOf;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;

/** The oracle: runs programs one at a time on a map of numbers. It uses nothing of the engine. */
public final class SerialExecutor {
  private final History history = new History();
  private final List<Cue.Send> waiting = new ArrayList<>();
  private final List<Verdict> verdicts = new ArrayList<>();
  private long watermark = Long.MIN_VALUE;

  /** Returns the verdicts of a whole script whose inputs then end. */
  public static List<Verdict> verdictsOf(List<Cue> script) {
    SerialExecutor executor = new SerialExecutor();
    script.forEach(executor::play);
    executor.play(new Cue.Watermark(Long.MAX_VALUE));
    return executor.verdicts();
  }

  public void play(Cue cue) {
    if (cue instanceof Cue.Send send) {
      receive(send);
      return;
    }
    watermark = Math.max(watermark, ((Cue.Watermark) cue).timestamp());
    // The sort is stable, so arrival breaks the last ties.
    waiting.sort(
        Comparator.comparingLong(Cue.Send::timestamp)
            .thenComparingLong(send -> programOf(send).orderKey()));
    waiting.stream().takeWhile(send -> send.timestamp() <= watermark).forEach(this::run);
    waiting.removeIf(send -> send.timestamp() <= watermark);
  }

  public List<Verdict> verdicts() {
    return List.copyOf(verdicts);
  }

  /** Returns the number in a row as of the last watermark, or {@link Program#MISSING}. */
  public long row(int table, int key) {
    return history.latest(new Row(table, key), watermark);
  }

  public History history() {
    return history;
  }

  private void receive(Cue.Send send) {
    Twist twist = programOf(send).twist();
    if (twist == Twist.THROW_IN_PRE_PROCESS) {
      conclude(send, Status.FAILED, "IOException");
    } else if (twist != Twist.SKIP && send.timestamp() <= watermark) {
      conclude(send, Status.LATE, "");
    } else if (twist != Twist.SKIP) {
      waiting.add(send);
    }
  }

  private void run(Cue.Send send) {
    Program program = programOf(send);
    Map<Row, Long> writes = new HashMap<>();
    long digest = program.id();
    try {
      for (Instruction step : program.instructions()) {
        Row row = new Row(step.table(), step.key());
        long found = writes.getOrDefault(row, history.latest(row, send.timestamp()));
        if (!isDeclared(program, row, Declared.READ)) {
          throw new IllegalArgumentException();
        }
        switch (step.verb()) {
          case GET, SCRIBBLE -> digest = mix(digest, orDefault(row, found));
          case FIND -> digest = mix(digest, found);
          case PUT -> writes.put(row, (long) step.argument());
          case PUT_DIGEST -> writes.put(row, numberOf(digest));
          case MODIFY -> {
            writes.put(row, numberOf(mix(digest, orDefault(row, found))));
            digest = mix(digest, writes.get(row));
          }
          case DELETE -> {
            writes.put(row, MISSING);
            digest = mix(digest, found == MISSING ? 0 : 1);
          }
          case REQUIRE, ENSURE -> {
            if (hits(step.verb() == Program.Verb.REQUIRE ? digest : found, step.argument())) {
              conclude(send, Status.REJECTED, step.toString());
              return;
            }
          }
          case THROW -> {
            if (hits(digest, step.argument())) {
              throw new ArithmeticException();
            }
          }
          case IGNORE -> {}
        }
        if (writes.containsKey(row) && !isDeclared(program, row, Declared.WRITE)) {
          throw new IllegalArgumentException();
        }
      }
    } catch (IllegalArgumentException | NoSuchElementException | ArithmeticException e) {
      conclude(send, Status.FAILED, e.getClass().getSimpleName());
      return;
    }
    if (!writes.keySet().stream().allMatch(w -> ModelTable.allows(w.table(), writes.get(w)))) {
      conclude(send, Status.REJECTED, ModelTable.UNLUCKY);
    } else if (conclude(send, Status.COMMITTED, Long.toString(digest))) {
      history.commit(send.timestamp(), inDeclaredOrder(program, writes));
    }
  }

  /** Notes the verdict, and tells whether post-process let it stand. */
  private boolean conclude(Cue.Send send, Status status, String detail) {
    Program program = programOf(send);
    boolean stands = program.twist() != Twist.THROW_IN_POST_PROCESS || status == Status.FAILED;
    verdicts.add(
        stands
            ? new Verdict(program.id(), send.timestamp(), status, detail)
            : new Verdict(program.id(), send.timestamp(), Status.FAILED, "TimeoutException"));
    return stands;
  }

  private static Map<Row, Long> inDeclaredOrder(Program program, Map<Row, Long> writes) {
    Map<Row, Long> ordered = new LinkedHashMap<>();
    for (Instruction step : program.instructions()) {
      Row row = new Row(step.table(), step.key());
      if (step.declared() != Declared.NOT && writes.containsKey(row)) {
        ordered.put(row, writes.get(row));
      }
    }
    return ordered;
  }

  private static boolean isDeclared(Program program, Row row, Declared atLeast) {
    return program.instructions().stream()
        .filter(step -> step.table() == row.table() && step.key() == row.key())
        .anyMatch(step -> step.declared().compareTo(atLeast) >= 0);
  }

  private static long orDefault(Row row, long found) {
    if (found == MISSING && !ModelTable.hasDefault(row.table())) {
      throw new NoSuchElementException();
    }
    return found == MISSING ? ModelTable.DEFAULT : found;
  }

  private static Program programOf(Cue.Send send) {
    return (Program) send.event();
  }
}
