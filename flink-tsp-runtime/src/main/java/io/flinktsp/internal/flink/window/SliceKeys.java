package io.flinktsp.internal.flink.window;

import io.flinktsp.internal.window.Parcel;
import java.util.BitSet;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Gives each slice, as its key in Flink, the lowest number that falls in the key group of its
 * index.
 */
final class SliceKeys implements KeySelector<byte[], Integer> {
  private static final long serialVersionUID = 1L;

  private final int[] keys;

  SliceKeys(int slices) {
    keys = new int[slices];
    BitSet found = new BitSet(slices);
    for (int key = 0, missing = slices; missing > 0; key++) {
      int group = KeyGroupRangeAssignment.assignToKeyGroup(key, slices);
      if (!found.get(group)) {
        found.set(group);
        keys[group] = key;
        missing--;
      }
    }
  }

  int of(int slice) {
    return keys[slice];
  }

  @Override
  public Integer getKey(byte[] parcel) {
    return of(new Parcel(parcel).slice());
  }
}
