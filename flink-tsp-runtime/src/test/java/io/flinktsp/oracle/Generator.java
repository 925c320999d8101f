package io.flinktsp.oracle;

import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import io.flinktsp.oracle.Program.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Writes a script of random programs and watermarks. The seed and the knobs decide all of it. */
public final class Generator {
  private static final Verb[] READS = {Verb.GET, Verb.FIND, Verb.SCRIBBLE};
  private static final Verb[] WRITES = {
    Verb.PUT, Verb.PUT_DIGEST, Verb.MODIFY, Verb.MODIFY, Verb.MODIFY, Verb.DELETE
  };
  private static final Declared[] OF_ROWS = {Declared.NOT, Declared.READ, Declared.WRITE};

  private final long seed;
  private int programs = 1000;
  private int inputs = 2;
  private List<Input> kinds = List.of();
  private List<Integer> tables = IntStream.range(0, ModelTable.ALL.size()).boxed().toList();
  private boolean keysByTimestamp = true;
  private boolean readsHistory = true;
  private int keys = 20;
  private int hotPercent = 20;
  private int abortPercent = 10;
  private int latePercent;
  private int disorder = 30;
  private int programsPerTimestamp = 3;
  private int watermarkSpacing = 50;
  private OrderKeys orderKeys = OrderKeys.UNIQUE;

  /** What breaks ties between timestamps. Only UNIQUE is reproducible on parallel inputs. */
  public enum OrderKeys {
    NONE,
    FEW,
    UNIQUE
  }

  public Generator(long seed) {
    this.seed = seed;
  }

  public Generator programs(int programs) {
    this.programs = programs;
    return this;
  }

  public Generator inputs(int inputs) {
    this.inputs = inputs;
    return this;
  }

  /**
   * Has the programs do all that these inputs can: ranges, partitions and keys found at run time.
   */
  public Generator inputs(List<Input> kinds) {
    this.kinds = kinds;
    return inputs(kinds.size());
  }

  /** Sets whether programs on such inputs may work a key out from their timestamp. */
  public Generator keysByTimestamp(boolean keysByTimestamp) {
    this.keysByTimestamp = keysByTimestamp;
    return this;
  }

  /** Sets whether programs on such inputs may look at the past. */
  public Generator readsHistory(boolean readsHistory) {
    this.readsHistory = readsHistory;
    return this;
  }

  /** Sets the indexes in {@link ModelTable#at} of the tables to use. */
  public Generator tables(List<Integer> tables) {
    this.tables = tables;
    return this;
  }

  public List<Integer> tables() {
    return tables;
  }

  /** Sets how many keys of each table are in use. */
  public Generator keys(int keys) {
    this.keys = keys;
    return this;
  }

  /** Sets the share of accesses that go to the first key of their table. */
  public Generator hotPercent(int hotPercent) {
    this.hotPercent = hotPercent;
    return this;
  }

  /** Sets about how many programs abort, beside those that break an invariant. */
  public Generator abortPercent(int abortPercent) {
    this.abortPercent = abortPercent;
    return this;
  }

  public Generator latePercent(int latePercent) {
    this.latePercent = latePercent;
    return this;
  }

  /** Sets how far a timestamp may be ahead of its place in the script. */
  public Generator disorder(int disorder) {
    this.disorder = disorder;
    return this;
  }

  public Generator programsPerTimestamp(int programsPerTimestamp) {
    this.programsPerTimestamp = programsPerTimestamp;
    return this;
  }

  /** Sets the mean number of programs from one watermark to the next. */
  public Generator watermarkSpacing(int watermarkSpacing) {
    this.watermarkSpacing = watermarkSpacing;
    return this;
  }

  public Generator orderKeys(OrderKeys orderKeys) {
    this.orderKeys = orderKeys;
    return this;
  }

  /** Returns how many keys of the table at this index are in use. */
  public int keysOf(int table) {
    return Math.min(keys, ModelTable.at(table).maxKeys());
  }

  /**
   * Returns the script. It ends with an audit, one read of each row after all else, so that equal
   * verdicts mean equal tables. With nothing late, the watermark spacing changes no program.
   */
  public List<Cue> script() {
    SplittableRandom random = new SplittableRandom(seed);
    SplittableRandom watermarks = random.split();
    List<Cue> script = new ArrayList<>();
    long start = random.nextBoolean() ? -100 : 1_700_000_000_000L;
    long watermark = Long.MIN_VALUE;
    long id = 0;
    for (; id < programs; id++) {
      long now = start + id / programsPerTimestamp;
      if (watermarks.nextInt(watermarkSpacing) == 0) {
        watermark = now - 1;
        script.add(new Cue.Watermark(watermark));
      }
      boolean late = random.nextInt(100) < latePercent && watermark > Long.MIN_VALUE;
      long timestamp = late ? watermark - random.nextInt(3) : now + random.nextInt(disorder + 1);
      int input = random.nextInt(inputs);
      script.add(new Cue.Send(input, fitted(program(id, random), input, random), timestamp));
    }
    long end = start + programs + disorder;
    boolean declaresNothing = !kinds.isEmpty() && kinds.get(0).declaresNothing();
    for (int table : tables) {
      for (int key = 0; key < keysOf(table); key++, id++) {
        List<Instruction> read = List.of(new Instruction(Verb.FIND, table, key, Declared.READ, 0));
        script.add(
            new Cue.Send(0, new Program(id, id, Twist.NONE, read, declaresNothing, null), end));
      }
    }
    return script;
  }

  @Override
  public String toString() {
    return ("seed %d: %d programs on the inputs %s, tables %s, %d keys, %d%% hot, %d%% aborts, %d%% late,"
            + " disorder %d, %d per timestamp, %d per watermark, order keys %s")
        .formatted(
            seed,
            programs,
            kinds.isEmpty() ? inputs : kinds,
            tables,
            keys,
            hotPercent,
            abortPercent,
            latePercent,
            disorder,
            programsPerTimestamp,
            watermarkSpacing,
            orderKeys);
  }

  private Program program(long id, SplittableRandom random) {
    // The long ones have more keys than a transaction finds by scanning.
    int length = random.nextInt(60) == 0 ? random.nextInt(30, 90) : random.nextInt(6);
    boolean readOnly = random.nextInt(5) == 0;
    List<Instruction> steps = new ArrayList<>();
    while (steps.size() < length) {
      steps.add(
          !steps.isEmpty() && random.nextInt(6) == 0
              ? access(steps.get(random.nextInt(steps.size())), readOnly, random)
              : access(onAnyRow(Verb.IGNORE, 0, random), readOnly, random));
    }
    if (length > 0) {
      Verb check = random.nextInt(4) == 0 ? Verb.ENSURE : Verb.REQUIRE;
      steps.add(random.nextInt(length + 1), onAnyRow(check, abortPercent, random));
      if (random.nextInt(20) == 0) {
        steps.add(random.nextInt(length + 1), onAnyRow(Verb.THROW, 50, random));
      }
    }
    long orderKey =
        switch (orderKeys) {
          case NONE -> 0;
          case FEW -> random.nextInt(-1, 2);
          case UNIQUE -> (long) random.nextInt() << Integer.SIZE | id;
        };
    Twist twist = random.nextInt(20) == 0 ? pick(Twist.values(), random) : Twist.NONE;
    return new Program(id, orderKey, twist, steps);
  }

  private Program fitted(Program program, int input, SplittableRandom random) {
    if (kinds.isEmpty()) {
      return program;
    }
    Input kind = kinds.get(input);
    List<Instruction> steps =
        new Widener(kind, keysByTimestamp, readsHistory, random).widen(program.instructions());
    if (program.id() == 0 && random.nextInt(5) > 0) {
      steps = fillOrderedTables(random);
    }
    String request =
        kind.isIdempotent() && random.nextBoolean() ? "request " + random.nextInt(6) : null;
    return new Program(
        program.id(), program.orderKey(), program.twist(), steps, kind.declaresNothing(), request);
  }

  /** Lets even a short script meet long ranges, and partitions of several pages. */
  private List<Instruction> fillOrderedTables(SplittableRandom random) {
    List<Instruction> steps = new ArrayList<>();
    for (int table : tables) {
      for (int key = 0; ModelTable.at(table).isOrdered() && key < keysOf(table); key++) {
        int number = random.nextInt(Program.VALUES);
        boolean mayBeTaken = IndexedTables.has(table) && IndexedTables.labelOf(number) != null;
        if (random.nextInt(4) > 0 && ModelTable.allows(table, number) && !mayBeTaken) {
          steps.add(new Instruction(Verb.PUT, table, key, Declared.WRITE_PARTITION, number));
        }
      }
    }
    return steps;
  }

  private Instruction onAnyRow(Verb verb, int argument, SplittableRandom random) {
    int table = tables.get(random.nextInt(tables.size()));
    int key = random.nextInt(100) < hotPercent ? 0 : random.nextInt(keysOf(table));
    return new Instruction(verb, table, key, Declared.READ, argument);
  }

  /** Makes an access to the row of another instruction. */
  private static Instruction access(Instruction row, boolean readOnly, SplittableRandom random) {
    boolean write = !readOnly && random.nextInt(5) < 3;
    Verb verb = pick(write ? WRITES : READS, random);
    Declared declared = write ? Declared.WRITE : Declared.READ;
    boolean needsValue = verb == Verb.GET || verb == Verb.SCRIBBLE || verb == Verb.MODIFY;
    // Most programs would fail on a missing row otherwise.
    if (needsValue && !ModelTable.hasDefault(row.table()) && random.nextInt(4) > 0) {
      verb = write ? Verb.PUT_DIGEST : Verb.FIND;
    }
    if (random.nextInt(30) == 0) {
      verb = Verb.IGNORE;
    } else if (random.nextInt(150) == 0) {
      declared = pick(OF_ROWS, random);
    }
    return new Instruction(verb, row.table(), row.key(), declared, random.nextInt(Program.VALUES));
  }

  private static <T> T pick(T[] choices, SplittableRandom random) {
    return choices[random.nextInt(choices.length)];
  }
}
