package io.flinktsp.internal.key;

import java.util.Arrays;

/** Which shard owns which rows. Each owns a range of key groups, cut as Flink cuts them. */
public final class Placement {
  private final KeyGroups keyGroups;
  private final int shards;
  private final int[] ownerOfGroup;

  public Placement(KeyGroups keyGroups, int shards) {
    this.keyGroups = keyGroups;
    this.shards = shards;
    ownerOfGroup = new int[keyGroups.count()];
    Arrays.setAll(ownerOfGroup, group -> keyGroups.shardOf(group, shards));
  }

  public int shards() {
    return shards;
  }

  /** Returns the shard that owns the rows with this {@link RowKey#code}, in any table. */
  public int ownerOf(long code) {
    return ownerOfGroup[keyGroups.groupOf(code)];
  }
}
