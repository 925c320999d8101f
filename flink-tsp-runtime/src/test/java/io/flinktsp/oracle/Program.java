package io.flinktsp.oracle;

import java.util.List;

/**
 * An event that spells out its own transaction. The transaction keeps a digest, which starts as the
 * id and takes in every value read. The digest is its result and feeds its writes and its aborts,
 * so one read from the wrong place in the order shows in the outcomes.
 */
public record Program(long id, long orderKey, Twist twist, List<Instruction> instructions) {
  /** Every value stands for a number below this. */
  public static final int VALUES = 1_000_000;

  /** What a missing row adds to the digest. */
  public static final long MISSING = -1;

  /** Tells whether pre-process lets the program become a transaction. */
  public boolean reachesAShard() {
    return twist != Twist.SKIP && twist != Twist.THROW_IN_PRE_PROCESS;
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

  /** Makes a number that a row can hold. */
  public static long numberOf(long digest) {
    return Math.floorMod(digest, VALUES);
  }

  /** Tells whether a number is among the given percentage of all numbers. */
  public static boolean hits(long number, int percent) {
    return Math.floorMod(number, 100) < percent;
  }

  /** One step, on the row with the given key in the table at this index of ModelTable.at. */
  public record Instruction(Verb verb, int table, int key, Declared declared, int argument) {}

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
    /** Aborts for the argument's percentage of digests. */
    REQUIRE,
    /** Aborts for the argument's percentage of the row's values. */
    ENSURE,
    /** Throws for the argument's percentage of digests. */
    THROW
  }

  /** How pre-process declares an instruction's row, which need not be how it is used. */
  public enum Declared {
    NOT,
    READ,
    WRITE
  }

  /** What happens outside state access. */
  public enum Twist {
    NONE,
    SKIP,
    THROW_IN_PRE_PROCESS,
    THROW_IN_POST_PROCESS
  }
}
