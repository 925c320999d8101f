package io.flinktsp.internal.key;

/** Flink's division of keys into groups, the units in which state moves between shards. */
public interface KeyGroups {
  int count();

  /** Returns the group of the rows with this {@link RowKey#code}. */
  int groupOf(long code);

  /** Returns which of so many shards owns a group. */
  int shardOf(int group, int shards);
}
