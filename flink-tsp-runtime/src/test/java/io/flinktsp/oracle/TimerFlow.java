package io.flinktsp.oracle;

import io.flinktsp.oracle.Flow.Sequel;
import io.flinktsp.oracle.Flow.Stage;
import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import io.flinktsp.oracle.Program.Verb;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The part of a {@link Flow} that has timers with names, a function that schedules itself, and
 * expiry that acts. Names are few and most delays short, so that timers are often replaced,
 * cancelled, and due at the same timestamp.
 *
 * @param tables all that are in use, in the order in which the operator is given them
 * @param acting those whose expiry runs a program
 * @param setByEvents whether the inputs' functions set timers, which takes them to shard 0
 * @param leastDelay of all these timers
 */
public record TimerFlow(
    List<Integer> tables, List<Integer> acting, boolean setByEvents, int leastDelay)
    implements Serializable {
  public static final TimerFlow NONE = new TimerFlow(List.of(), List.of(), false, 0);

  private static final int NAMES = 3;
  private static final long[] EXTRA_DELAYS = {0, 0, 1, 1, 2, 5, 12, 60};

  /** Above the ids of all programs of the inputs. */
  private static final long FIRST_ID = 1L << 32;

  public static TimerFlow draw(SplittableRandom random, List<Integer> tables) {
    List<Integer> acting =
        tables.stream()
            .filter(
                table ->
                    ModelTable.at(table).table().expiry().isPresent()
                        && !SharedTables.isReference(table))
            .filter(unused -> random.nextInt(5) > 0)
            .toList();
    return new TimerFlow(
        tables,
        acting,
        acting.isEmpty() || random.nextBoolean(),
        new int[] {0, 0, 1, 4}[random.nextInt(4)]);
  }

  boolean exists() {
    return setByEvents || !acting.isEmpty();
  }

  /** Returns the functions whose timers a stage may cancel, and unless it is the late one, set. */
  List<Stage> targetsOf(Stage stage) {
    return switch (stage) {
      case REPEAT, EXPIRY -> List.of(Stage.ALARM, Stage.REPEAT);
      case BORDER, NESTED, LATE, FOLLOW_UP ->
          setByEvents ? List.of(Stage.ALARM, Stage.REPEAT) : List.of();
      case PLAN, EARLY, LAST_FOLLOW_UP, ALARM -> List.of();
    };
  }

  /** A function that schedules itself must let time pass. */
  long leastDelayOf(Stage stage, Stage target) {
    return stage == target ? Math.max(1, leastDelay) : leastDelay;
  }

  /** Returns what a program sets and cancels. A timer leads to less than one on average. */
  List<Sequel> sequelsOf(Stage stage, long digest, Flow.Kinds kinds) {
    List<Stage> targets = targetsOf(stage);
    SplittableRandom random = new SplittableRandom(digest);
    List<Sequel> sequels = new ArrayList<>();
    int count = targets.isEmpty() ? 0 : random.nextInt(stage == Stage.REPEAT ? 5 : 3);
    for (; count > 0; count--) {
      Stage target = targets.get(random.nextInt(targets.size()));
      String name = "name " + random.nextInt(NAMES);
      if (stage == Stage.LATE || random.nextInt(4) == 0) {
        sequels.add(new Sequel(target, null, 0, name));
      } else {
        sequels.add(
            new Sequel(
                target,
                program(List.of(), kinds.of(target), random),
                leastDelayOf(stage, target) + EXTRA_DELAYS[random.nextInt(EXTRA_DELAYS.length)],
                random.nextInt(5) == 0 ? null : name));
      }
    }
    return sequels;
  }

  /** Returns the program for a row's expiry. Some look at the row, and some write it again. */
  Program actionFor(Row row, long number, Flow.Kinds kinds) {
    SplittableRandom random =
        new SplittableRandom(Program.mix(Program.mix(row.table(), row.key()), number));
    List<Instruction> steps =
        switch (random.nextInt(5)) {
          case 0 -> List.of(step(Verb.FIND, row, Declared.READ, 0));
          case 1 -> List.of(step(Verb.PUT_DIGEST, row, Declared.WRITE, 0));
          case 2 ->
              ModelTable.at(row.table()).table().history().isPresent()
                  ? List.of(step(Verb.VERSIONS, row, Declared.READ, random.nextInt(Program.VALUES)))
                  : List.of();
          default -> List.of();
        };
    return program(steps, kinds.of(Stage.EXPIRY), random);
  }

  /** Every table has the first two keys, and no trigger of those writes an undeclared row. */
  private Program program(List<Instruction> first, Input kind, SplittableRandom random) {
    List<Instruction> steps = new ArrayList<>(first);
    Row row = new Row(tables.get(random.nextInt(tables.size())), random.nextInt(2));
    steps.add(step(Verb.FIND, row, Declared.READ, 0));
    if (random.nextInt(3) > 0) {
      steps.add(
          step(random.nextInt(5) == 0 ? Verb.DELETE : Verb.PUT_DIGEST, row, Declared.WRITE, 0));
    }
    steps.add(step(random.nextBoolean() ? Verb.REQUIRE : Verb.THROW_ABORT, row, Declared.READ, 15));
    Twist twist =
        random.nextInt(8) == 0 ? List.of(Twist.values()).get(random.nextInt(4)) : Twist.NONE;
    return new Program(
        FIRST_ID + random.nextLong(FIRST_ID), 0, twist, steps, kind.declaresNothing(), null);
  }

  private static Instruction step(Verb verb, Row row, Declared declared, int argument) {
    return new Instruction(verb, row.table(), row.key(), declared, argument);
  }

  public TimerFlow withoutExpiry() {
    return new TimerFlow(tables, List.of(), true, leastDelay);
  }
}
