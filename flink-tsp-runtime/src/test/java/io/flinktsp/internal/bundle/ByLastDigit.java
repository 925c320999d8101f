package io.flinktsp.internal.bundle;

import io.flinktsp.internal.row.KeyGroups;
import io.flinktsp.internal.row.Placement;

/** Key groups by which a test can tell a key's owner at a glance: it is the last digit. */
public final class ByLastDigit implements KeyGroups {
  public static Placement placement() {
    return new Placement(new ByLastDigit(), 10);
  }

  @Override
  public int count() {
    return 10;
  }

  @Override
  public int groupOf(long code) {
    return (int) (code % 10);
  }

  @Override
  public int shardOf(int group, int shards) {
    return group;
  }
}
