package io.flinktsp.internal.window.hybrid;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Cuts an arena into blocks. Small ones share a slab with others of their size class, and large
 * ones get pages of their own. Not thread-safe.
 */
final class Slabs {
  private static final int MIN_BYTES = 64;
  private static final int MAX_SMALL_BYTES = 16 << 10;
  private static final int SLAB_BYTES = 64 << 10;

  private final Arena arena;
  private final NavigableMap<Long, Slab> byAddress = new TreeMap<>();
  private final Map<Long, Set<Slab>> withRoomBySize = new HashMap<>();

  Slabs(Arena arena) {
    this.arena = arena;
  }

  /** Returns the size of the block for so many bytes. There are four classes to each doubling. */
  static long sizeFor(long bytes, int pageBytes) {
    if (bytes > MAX_SMALL_BYTES) {
      return Mapping.roundUp(bytes, pageBytes);
    }
    return bytes <= MIN_BYTES ? MIN_BYTES : Mapping.roundUp(bytes, Long.highestOneBit(bytes) / 4);
  }

  Arena arena() {
    return arena;
  }

  /** Returns the address of a block of a size from {@link #sizeFor}, or {@link Arena#NONE}. */
  long take(long size) {
    if (size > MAX_SMALL_BYTES) {
      return arena.take(size);
    }
    Set<Slab> withRoom = withRoom(size);
    if (withRoom.isEmpty()) {
      long address = arena.take(SLAB_BYTES);
      if (address == Arena.NONE) {
        return Arena.NONE;
      }
      Slab added = new Slab(address);
      byAddress.put(address, added);
      withRoom.add(added);
    }
    Slab slab = withRoom.iterator().next();
    int slot = slab.taken.nextClearBit(0);
    slab.taken.set(slot);
    if (++slab.count == SLAB_BYTES / size) {
      withRoom.remove(slab);
    }
    return slab.address + slot * size;
  }

  void give(long address, long size) {
    if (size > MAX_SMALL_BYTES) {
      arena.give(address, size);
      return;
    }
    Slab slab = requireNonNull(byAddress.floorEntry(address)).getValue();
    slab.taken.clear((int) ((address - slab.address) / size));
    if (--slab.count > 0) {
      withRoom(size).add(slab);
    } else {
      withRoom(size).remove(slab);
      byAddress.remove(slab.address);
      arena.give(slab.address, SLAB_BYTES);
    }
  }

  private Set<Slab> withRoom(long size) {
    return withRoomBySize.computeIfAbsent(size, unused -> new LinkedHashSet<>());
  }

  private static final class Slab {
    final long address;
    final BitSet taken = new BitSet();
    int count;

    Slab(long address) {
      this.address = address;
    }
  }
}
