package io.flinktsp.internal.key;

import org.jspecify.annotations.Nullable;

/** The body of the key under which a page is stored. */
public record PageId(RowKey partition, long number) {
  private static final long STRIDE = 0x9E3779B97F4A7C15L;

  /**
   * Returns the key, whose code is the first of a series that falls in the partition's key group.
   * Under the partition's own code, all of its pages would share one bucket of a hash table.
   */
  public RowKey toKey(KeyGroups groups) {
    int group = groups.groupOf(partition.code());
    long code = (partition.code() ^ Long.reverse(number)) * STRIDE + (number << 24);
    while (groups.groupOf(code) != group) {
      code++;
    }
    return new RowKey(code, this);
  }

  // On JDK 17, a record's generated methods pin its class loader (JDK-8078641).
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PageId that
        && number == that.number
        && partition.equals(that.partition);
  }

  @Override
  public int hashCode() {
    return partition.hashCode() + RowKey.hash(number);
  }
}
