package io.flinktsp.internal.order;

import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.Placement;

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
