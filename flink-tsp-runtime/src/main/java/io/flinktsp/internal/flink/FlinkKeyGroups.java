package io.flinktsp.internal.flink;

import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.RowKey;
import java.util.List;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.util.MathUtils;

/** Key groups as Flink's keyed state assigns them to a {@link RowKey}. */
public record FlinkKeyGroups(int count) implements KeyGroups {
  @Override
  public int groupOf(long code) {
    // Flink takes a remainder, and a division would cost more than all the rest.
    return Integer.bitCount(count) == 1
        ? MathUtils.murmurHash(RowKey.hash(code)) & (count - 1)
        : KeyGroupRangeAssignment.computeKeyGroupForKeyHash(RowKey.hash(code), count);
  }

  @Override
  public int shardOf(int group, int shards) {
    return KeyGroupRangeAssignment.computeOperatorIndexForKeyGroup(count, shards, group);
  }

  /**
   * Returns, for each group, the key under which state that belongs to the whole group is kept: the
   * lowest number that falls in it. Such state has its own names, so no row can clash with it.
   */
  List<RowKey> reservedKeys() {
    RowKey[] keys = new RowKey[count];
    int missing = count;
    for (long code = 0; missing > 0; code++) {
      int group = groupOf(code);
      if (keys[group] == null) {
        keys[group] = new RowKey(code, null);
        missing--;
      }
    }
    return List.of(keys);
  }
}
