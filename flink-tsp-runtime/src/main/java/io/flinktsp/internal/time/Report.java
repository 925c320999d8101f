package io.flinktsp.internal.time;

/** What a router or a shard tells the {@link Board}. */
public sealed interface Report {
  /** Returns the index of the router's input, or {@link Board#SHARDS}. */
  int group();

  int subtask();

  /** Returns how many subtasks the group has now. */
  int parallelism();

  /**
   * A router's report.
   *
   * @param active whether it expects more events, and so holds the others back
   * @param watermark if active, its watermark; if not, how far it would go if none were active
   */
  record OfRouter(int group, int subtask, int parallelism, boolean active, long watermark)
      implements Report {}

  /**
   * A shard's report.
   *
   * @param horizon the highest watermark that would not release too much at once
   * @param highestRestored the highest timestamp that it has restored, or given to a late event at
   *     the restored frontier. No router knows of these.
   * @param transactionNanos how long a transaction has taken to run of late, or 0 if it has run
   *     none
   */
  record OfShard(
      int subtask, int parallelism, long horizon, long highestRestored, long transactionNanos)
      implements Report {
    @Override
    public int group() {
      return Board.SHARDS;
    }
  }
}
