package io.flinktsp.oracle;

import java.util.List;

/**
 * An event that spells out its own transaction. The transaction keeps a digest, which starts as the
 * id and takes in every value read. The digest is its result and feeds its writes and its aborts,
 * so one read from the wrong place in the order shows in the outcomes.
 *
 * @param declaresNothing whether it is for a function that does, which ignores how its rows are
 *     declared
 * @param request its id for an idempotent function, or null
 */
public record Program(
    long id,
    long orderKey,
    Twist twist,
    List<Instruction> instructions,
    boolean declaresNothing,
    String request) {
  /** Every value stands for a number below this. */
  public static final int VALUES = 1_000_000;

  /** What a missing row adds to the digest. */
  public static final long MISSING = -1;

  /** The reason of an abort in pre-process. */
  static final String REFUSED = "refused";

  /** A function that declares nothing has no way to skip. */
  public Program {
    twist = declaresNothing && twist == Twist.SKIP ? Twist.NONE : twist;
  }

  public Program(long id, long orderKey, Twist twist, List<Instruction> instructions) {
    this(id, orderKey, twist, instructions, false, null);
  }

  public Program withOrderKey(long other) {
    return new Program(id, other, twist, instructions, declaresNothing, request);
  }

  /** Most programs with the same request are retries, and some are in conflict with those. */
  String payload() {
    return id % 7 == 0 ? "rare" : "usual";
  }

  /** Tells whether pre-process lets the program become a transaction. */
  public boolean reachesAShard() {
    return twist != Twist.SKIP && twist != Twist.THROW_IN_PRE_PROCESS;
  }

  /** Tells whether what pre-process throws, if it does, is an abort. */
  boolean throwsAborts() {
    return instructions.stream().anyMatch(step -> step.verb() == Verb.THROW_ABORT);
  }

  /** Tells whether a program with a {@link Flow} ends by scanning the unpartitioned table. */
  boolean scans() {
    return instructions.stream()
        .anyMatch(step -> step.table() == ModelTable.WHOLE && step.declared() != Declared.NOT);
  }

  /** Returns the digest after reading a number. Different numbers give different digests. */
  public static long mix(long digest, long number) {
    return Long.rotateLeft((digest ^ number) * 0xD1342543DE82EF95L + 1, 29);
  }

  /** Returns the digest after reading a row of a range. */
  static long mixRow(long digest, Object key, long number) {
    return mix(mix(digest, ModelTable.textOf(key).hashCode()), number);
  }

  /** Returns what {@link Verb#CHANGE_RANGE} makes of the row that it has just read. */
  static long changedBy(long digest) {
    return hits(digest, 30) ? MISSING : numberOf(digest);
  }

  /** Makes a number that a row can hold. */
  public static long numberOf(long digest) {
    return Math.floorMod(digest, VALUES);
  }

  /** Tells whether a number is among the given percentage of all numbers. */
  public static boolean hits(long number, int percent) {
    return Math.floorMod(number, 100) < percent;
  }

  /** One step, on the row with the given key in the table at this index of ModelTable.at. */
  public record Instruction(
      Verb verb, int table, int key, Declared declared, int argument, Locator locator) {
    /** Keeps the bits of a timestamp that are the same on every clock of the simulation. */
    private static final long TIMESTAMP_MASK = 0xFFFF;

    public Instruction(Verb verb, int table, int key, Declared declared, int argument) {
      this(verb, table, key, declared, argument, Locator.GIVEN);
    }

    /** Returns the key as far as pre-process can know it. */
    int declaredKey(long timestamp) {
      return locator == Locator.BY_TIMESTAMP
          ? ModelTable.at(table).keyUpTo(key, timestamp & TIMESTAMP_MASK)
          : key;
    }

    int usedKey(long timestamp, long digest) {
      return locator == Locator.BY_DIGEST
          ? ModelTable.at(table).keyUpTo(key, digest)
          : declaredKey(timestamp);
    }
  }

  /**
   * What picks an instruction's row, among those of its key's partition. Plans use the given one.
   */
  public enum Locator {
    GIVEN,
    BY_DIGEST,
    BY_TIMESTAMP
  }

  /** What an instruction does. */
  public enum Verb {
    /** Reads the row or the default. */
    GET,
    /** Reads the row or notes that it is missing. */
    FIND,
    /** Reads the row or the default, and changes the object in place without writing it. */
    SCRIBBLE,
    /** Writes the argument. */
    PUT,
    /** Writes the digest. */
    PUT_DIGEST,
    /** Replaces the value, in place if it is mutable, by one made of it and the digest. */
    MODIFY,
    /** Removes the row and notes whether it existed. */
    DELETE,
    /** Leaves a declared row unused. */
    IGNORE,
    /** Aborts for the argument's percentage of digests, and otherwise looks at the row. */
    REQUIRE,
    /** Aborts for the argument's percentage of the row's values. */
    ENSURE,
    /** Throws for the argument's percentage of digests. */
    THROW,
    /** Reads the keys and values of a {@link Span}, in order. Plans have no ranges. */
    RANGE,
    /** The same, with a prefix that is too short to name a partition. */
    RANGE_ACROSS,
    /** Reads a range, and writes or deletes each row before it reads the next. */
    CHANGE_RANGE,
    /** Throws an {@code AbortException} for the argument's percentage of digests. */
    THROW_ABORT,
    /** Exchanges the row with the first of its partition, either of which may be missing. */
    SWAP,
    /** Reads the first key that has some value in an index. Plans have no indexes. */
    LOOKUP,
    /** Reads the keys of an {@link IndexSpan}. */
    INDEX_KEYS,
    /** Reads its rows. */
    INDEX_ROWS,
    /** Reads its rows, and after each changes that and the instruction's own. */
    CHANGE_INDEX_ROWS,
    /** Reads the row as of a time in the {@link Past}. Plans have no history. */
    AS_OF,
    /** Reads the row's versions in a span of the past. */
    VERSIONS,
    /** Adds a number that depends on the digest to a counter. */
    ADD
  }

  /** How pre-process declares an instruction's row, which need not be how it is used. */
  public enum Declared {
    NOT,
    READ,
    WRITE,
    READ_PARTITION,
    WRITE_PARTITION,
    /** Declares the index over all rows that the argument picks, and no row. */
    READ_INDEX,
    ADD
  }

  /** What happens outside state access. */
  public enum Twist {
    NONE,
    SKIP,
    THROW_IN_PRE_PROCESS,
    THROW_IN_POST_PROCESS
  }
}
