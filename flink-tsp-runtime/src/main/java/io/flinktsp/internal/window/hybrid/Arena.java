package io.flinktsp.internal.window.hybrid;

import static io.flinktsp.internal.window.hybrid.Mapping.CHUNK_BYTES;

import io.flinktsp.internal.numa.Pages;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One allocator's pages on one node. It takes memory from the node in chunks, and keeps a few empty
 * ones as spares, so that most blocks cost no system call. Not thread-safe.
 */
final class Arena {
  static final long NONE = FreeRuns.NONE;

  private static final int MIN_SPARE_CHUNKS = 2;
  private static final long MAX_BYTES = 1L << 38;

  /** Address space costs nothing, and with this much the gaps between blocks hardly matter. */
  private static final int ADDRESSES_PER_BYTE = 4;

  private static final int CHUNKS_FOR_SLABS = 8;

  private final @Nullable HbmNode hbm;
  private final Mapping mapping;
  private final FreeRuns runs;
  private final int maxSpares;
  private final int[] runsInChunk;
  private final BitSet held = new BitSet();
  private final BitSet spares = new BitSet();
  private int spareCount;
  private boolean everTaken;

  /** Takes the ledger of the node if that is HBM. */
  Arena(Pages pages, int node, @Nullable HbmNode hbm, long budgetBytes) throws IOException {
    this.hbm = hbm;
    long mostBytes = Math.min(budgetBytes, hbm == null ? MAX_BYTES : hbm.capacityBytes());
    int mostChunks = (int) (mostBytes / CHUNK_BYTES);
    int chunks = ADDRESSES_PER_BYTE * mostChunks + CHUNKS_FOR_SLABS;
    maxSpares = Math.max(MIN_SPARE_CHUNKS, mostChunks / 8);
    runsInChunk = new int[chunks];
    runs = new FreeRuns((long) chunks * CHUNK_BYTES);
    mapping = new Mapping(pages, chunks, node);
  }

  /** Tells whether a block that is not urgent would leave the node's reserve whole. */
  boolean canSpare(long bytes) {
    long spareBytes = (long) spareCount * CHUNK_BYTES;
    return hbm == null || hbm.canSpare(Mapping.roundUp(bytes, CHUNK_BYTES) - spareBytes);
  }

  /** Returns the address of a run of whole pages, or {@link #NONE} if there is no room. */
  long take(long bytes) {
    long offset = runs.take(bytes);
    if (offset == NONE) {
      return NONE;
    }
    int first = chunkOf(offset);
    int last = chunkOf(offset + bytes - 1);
    if (!hold(first, last)) {
      runs.give(offset, bytes);
      return NONE;
    }
    for (int chunk = first; chunk <= last; chunk++) {
      runsInChunk[chunk]++;
      if (spares.get(chunk)) {
        spares.clear(chunk);
        spareCount--;
      }
    }
    everTaken = true;
    return mapping.start() + offset;
  }

  void give(long address, long bytes) {
    long offset = address - mapping.start();
    runs.give(offset, bytes);
    for (int chunk = chunkOf(offset); chunk <= chunkOf(offset + bytes - 1); chunk++) {
      if (--runsInChunk[chunk] == 0) {
        spares.set(chunk);
        spareCount++;
      }
    }
    // What urgent work took from the reserve must go back, or it would be this allocator's alone.
    dropSparesBeyond(spareCount == 0 || hbm == null || hbm.canSpare(0) ? maxSpares : 0);
  }

  void close() {
    if (everTaken) {
      mapping.unmapOnceUnreachable();
    } else {
      mapping.unmapNow();
    }
    release(held.cardinality());
  }

  /** HBM is populated at once, so that the kernel's count of its free pages is true. */
  private boolean hold(int first, int last) {
    if (hbm != null && held.nextClearBit(first) <= last) {
      int[] missing = IntStream.rangeClosed(first, last).filter(c -> !held.get(c)).toArray();
      Runnable populate = () -> Arrays.stream(missing).forEach(mapping::populate);
      if (!hbm.claim((long) missing.length * CHUNK_BYTES, populate)) {
        return false;
      }
    }
    held.set(first, last + 1);
    return true;
  }

  private void dropSparesBeyond(int most) {
    int dropped = 0;
    for (; spareCount > most; spareCount--, dropped++) {
      int chunk = spares.length() - 1;
      spares.clear(chunk);
      held.clear(chunk);
      mapping.discard(chunk);
    }
    release(dropped);
  }

  private void release(int chunks) {
    if (hbm != null && chunks > 0) {
      hbm.release((long) chunks * CHUNK_BYTES);
    }
  }

  private static int chunkOf(long offset) {
    return (int) (offset / CHUNK_BYTES);
  }
}
