package io.flinktsp.oracle;

import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/**
 * Says what a program leads to, for the interpreter and the serial executor alike. All of it
 * follows from the program's digest, so any wrong read changes what runs next.
 *
 * <p>An input's program may nest a step, trigger two stages that form a diamond, and schedule a
 * follow-up, which may schedule another. Those of the first input also slide a window.
 *
 * @param leastDelay of the first follow-up, or -1 for no follow-ups
 * @param batchIds how many ids the first input's batches have, or 0 for no batches
 */
public record Flow(
    int leastDelay,
    boolean windowByTime,
    int windowSize,
    int windowSlide,
    int batchIds,
    int batchSize,
    int batchWait,
    Kinds kinds,
    TimerFlow timers,
    boolean partitioned)
    implements Serializable {
  /** An input that there may be after the first two. It has operations, and leads to nothing. */
  public static final int PLAN_INPUT = 2;

  static final String SLID_BADLY = "slid badly";

  private static final int ID_BITS = 24;

  /** The functions. One that is triggered runs after those above it. */
  public enum Stage {
    BORDER,
    PLAN,
    NESTED,
    EARLY,
    LATE,
    FOLLOW_UP,
    LAST_FOLLOW_UP,
    /** A timer that leads to nothing. */
    ALARM,
    /** A timer whose function schedules itself. */
    REPEAT,
    EXPIRY
  }

  /**
   * The kinds of the procedures that do not inherit their keys. Only the second may be idempotent.
   */
  public record Kinds(Input first, Input second, Input followUp, Input lastFollowUp)
      implements Serializable {
    public static final Kinds DECLARING =
        new Kinds(Input.PROCEDURE, Input.PROCEDURE, Input.PROCEDURE, Input.PROCEDURE);

    /** Draws kinds of which at least one declares nothing. */
    public static Kinds drawUndeclared(SplittableRandom random) {
      int bits = random.nextInt(1, 16);
      IntFunction<Input> kind =
          bit -> (bits >> bit & 1) == 0 ? Input.PROCEDURE : Input.PROCEDURE.undeclared();
      return new Kinds(kind.apply(0), kind.apply(1), kind.apply(2), kind.apply(3));
    }

    public Kinds idempotent() {
      return new Kinds(first, second.idempotent(), followUp, lastFollowUp);
    }

    Input of(Stage scheduled) {
      return scheduled == Stage.LAST_FOLLOW_UP || scheduled == Stage.ALARM
          ? lastFollowUp
          : followUp;
    }
  }

  /**
   * A program that another leads to.
   *
   * @param program null to cancel the timer with the name
   * @param name null for all but timers with names
   */
  record Sequel(Stage stage, Program program, long delay, String name) {}

  /** Makes a flow whose functions all declare their keys. */
  public Flow(
      int leastDelay,
      boolean windowByTime,
      int windowSize,
      int windowSlide,
      int batchIds,
      int batchSize,
      int batchWait) {
    this(
        leastDelay,
        windowByTime,
        windowSize,
        windowSlide,
        batchIds,
        batchSize,
        batchWait,
        Kinds.DECLARING,
        TimerFlow.NONE,
        false);
  }

  /** Draws a flow. One that is clock-free has no time window, and no batch waits. */
  public static Flow draw(SplittableRandom random, boolean clockFree) {
    int size = random.nextInt(1, 7);
    int wait = clockFree ? 0 : random.nextInt(2) * random.nextInt(6);
    int ids = random.nextInt(3) == 0 ? random.nextInt(1, 4) : 0;
    return new Flow(
        new int[] {-1, 0, 0, 1, 7}[random.nextInt(5)],
        !clockFree && random.nextBoolean(),
        size,
        random.nextInt(1, size + 1),
        ids,
        ids == 1 && random.nextBoolean() ? random.nextInt(1, 5) : Integer.MAX_VALUE,
        wait);
  }

  public Flow withLeastDelay(int delay) {
    return new Flow(
        delay,
        windowByTime,
        windowSize,
        windowSlide,
        batchIds,
        batchSize,
        batchWait,
        kinds,
        timers,
        partitioned);
  }

  public Flow withKinds(Kinds other) {
    return new Flow(
        leastDelay,
        windowByTime,
        windowSize,
        windowSlide,
        batchIds,
        batchSize,
        batchWait,
        other,
        timers,
        partitioned);
  }

  public Flow withTimers(TimerFlow other) {
    return new Flow(
        leastDelay,
        windowByTime,
        windowSize,
        windowSlide,
        batchIds,
        batchSize,
        batchWait,
        kinds,
        other,
        partitioned);
  }

  /**
   * Gives input 0, and functions of its own that it leads to, timers, a window and batches in each
   * partition. All those must declare their keys, and no table may act on expiry.
   */
  public Flow withPartitions() {
    return new Flow(
        leastDelay,
        windowByTime,
        windowSize,
        windowSlide,
        batchIds,
        batchSize,
        batchWait,
        kinds,
        timers,
        true);
  }

  public boolean canHavePartitions() {
    return !kinds.first.declaresNothing()
        && !kinds.followUp.declaresNothing()
        && !kinds.lastFollowUp.declaresNothing();
  }

  /** Returns the kinds of so many inputs. */
  public List<Input> inputs(int count) {
    return List.of(kinds.first, kinds.second, Input.OPERATIONS).subList(0, count);
  }

  /** Tells whether a verdict's id is that of a program which another has led to. */
  public static boolean isSequel(long id) {
    return id >> ID_BITS != 0;
  }

  /** Moves a script's programs from table 1 to its unpartitioned twin. */
  public List<Cue> adapt(List<Cue> script) {
    return script.stream().map(cue -> cue instanceof Cue.Send send ? adapt(send) : cue).toList();
  }

  /** In a batch, a program that throws in pre-process would still reach a shard. */
  public Cue.Send adapt(Cue.Send send) {
    Program program = (Program) send.event();
    Twist twist =
        isBatched(send.input()) && program.twist() == Twist.THROW_IN_PRE_PROCESS
            ? Twist.NONE
            : program.twist();
    List<Instruction> steps =
        program.instructions().stream()
            .map(step -> step.table() == 1 ? moved(step, ModelTable.WHOLE, step.key()) : step)
            .toList();
    return new Cue.Send(
        send.input(),
        new Program(
            program.id(),
            program.orderKey(),
            twist,
            new ArrayList<>(
                partitioned && isBatched(send.input())
                    ? Confinement.mostlyWithin(steps, program.id())
                    : steps),
            program.declaresNothing(),
            program.request()),
        send.timestamp());
  }

  public boolean isBatched(int input) {
    return input == 0 && batchIds > 0;
  }

  /** Returns null for a program that stays alone. */
  String batchOf(Program program) {
    if (batchSize < Integer.MAX_VALUE) {
      return "";
    }
    return program.id() % 5 == 0 ? null : "batch " + program.id() % batchIds;
  }

  static boolean slidesBadly(List<Long> entered, List<Long> left) {
    return Program.hits(digestOf(digestOf(1, entered), left), 10);
  }

  static long digestOf(long start, List<Long> numbers) {
    long digest = start;
    for (long number : numbers) {
      digest = Program.mix(digest, number);
    }
    return digest;
  }

  /** Returns what a program leads to, in the order in which it says so. */
  List<Sequel> sequelsOf(Stage stage, Program program, long digest, boolean inPartition) {
    List<Sequel> sequels = sequelsOf(stage, program, digest);
    return inPartition
        ? sequels.stream().map(sequel -> Confinement.of(sequel, program)).toList()
        : sequels;
  }

  private List<Sequel> sequelsOf(Stage stage, Program program, long digest) {
    List<Stage> next =
        switch (stage) {
          case BORDER -> List.of(Stage.LATE, Stage.EARLY, Stage.NESTED, Stage.FOLLOW_UP);
          case NESTED, EARLY -> List.of(Stage.LATE, Stage.FOLLOW_UP);
          case FOLLOW_UP -> List.of(Stage.LAST_FOLLOW_UP);
          case PLAN, LATE, LAST_FOLLOW_UP, ALARM, REPEAT, EXPIRY -> List.<Stage>of();
        };
    List<Sequel> sequels = new ArrayList<>();
    for (int slot = 0; slot < next.size(); slot++) {
      Stage target = next.get(slot);
      long draw = Math.floorMod(Program.mix(digest, slot) >> 8, 1 << 20);
      boolean scheduled = target == Stage.FOLLOW_UP || target == Stage.LAST_FOLLOW_UP;
      if (draw % 3 == 0 && !(scheduled && leastDelay < 0)) {
        long delay =
            (target == Stage.FOLLOW_UP ? leastDelay : 0)
                + new long[] {0, 0, 1, 3, 40}[(int) (draw % 5)];
        sequels.add(new Sequel(target, sequelOf(program, slot, target, draw), delay, null));
      }
    }
    sequels.addAll(timers.sequelsOf(stage, digest, kinds));
    return sequels;
  }

  /** A follow-up has keys that were found at run time, and any other uses its parent's. */
  private Program sequelOf(Program parent, int slot, Stage stage, long draw) {
    boolean scheduled = stage.compareTo(Stage.FOLLOW_UP) >= 0;
    List<Instruction> steps = new ArrayList<>();
    for (Instruction step : parent.instructions()) {
      steps.add(scheduled ? moved(step, step.table(), (int) ((step.key() + draw / 7) % 2)) : step);
    }
    long path = (parent.id() >> ID_BITS) * 8 + slot + 1;
    Twist twist =
        draw % 11 != 0
            ? Twist.NONE
            : scheduled
                ? List.of(Twist.values()).get((int) (draw / 11 % 4))
                : Twist.THROW_IN_POST_PROCESS;
    return new Program(
        path << ID_BITS | (parent.id() & ((1 << ID_BITS) - 1)),
        0,
        twist,
        steps,
        scheduled ? kinds.of(stage).declaresNothing() : parent.declaresNothing(),
        null);
  }

  private static Instruction moved(Instruction step, int table, int key) {
    return new Instruction(
        step.verb(), table, key, step.declared(), step.argument(), step.locator());
  }
}
