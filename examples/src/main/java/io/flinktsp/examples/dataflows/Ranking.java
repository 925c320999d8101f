package io.flinktsp.examples.dataflows;

/**
 * The three contestants with the highest scores so far. Of two with one score, the lower number
 * wins.
 */
final class Ranking {
  private static final int NUMBERS = 32;

  // Each is a score, with the contestant's number counted down in its low part.
  private long first = Long.MIN_VALUE;
  private long second = Long.MIN_VALUE;
  private long third = Long.MIN_VALUE;

  void offer(int contestant, long score) {
    long entry = score * NUMBERS + (NUMBERS - 1 - contestant);
    third = Math.max(third, Math.min(second, entry));
    second = Math.max(second, Math.min(first, entry));
    first = Math.max(first, entry);
  }

  Leaderboard.Podium podium() {
    return new Leaderboard.Podium(numberOf(first), numberOf(second), numberOf(third));
  }

  private static int numberOf(long entry) {
    return entry == Long.MIN_VALUE
        ? Leaderboard.NOBODY
        : NUMBERS - 1 - Math.floorMod(entry, NUMBERS);
  }
}
