package io.flinktsp.internal.window.hybrid;

import static io.flinktsp.internal.coprocessor.ModelChecking.check;
import static io.flinktsp.internal.coprocessor.ModelChecking.require;
import static io.flinktsp.internal.coprocessor.ModelChecking.start;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.Pages;
import io.flinktsp.internal.window.kpa.Block;
import io.flinktsp.internal.window.kpa.Impact;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lincheck tries interleavings of allocators on an HBM node that has room for one block. */
@Tag("long")
class SlabAllocatorModelTest {
  private static final int BLOCK = Mapping.CHUNK_BYTES;

  @Test
  void theLastChunkGoesToOneAllocatorAndComesBackOnceThoughCloseRacesWithFree() {
    check(
        30,
        () -> {
          Books books = new Books();
          Settings.Hbm settings = new Settings.Hbm(null, null, 0, null);
          HbmNode hbm = new HbmNode(2, 1L << 30, books::freeBytes, settings, 1, () -> 0);
          Map<Integer, Site> sites = Map.of(0, new Site(0, List.of(hbm)));
          SlabAllocator first = new SlabAllocator(sites, () -> 0, books, BLOCK);
          SlabAllocator second = new SlabAllocator(sites, () -> 0, books, BLOCK);

          Thread rival = start(() -> second.allocate(BLOCK, Impact.URGENT));
          Block block = first.allocate(BLOCK, Impact.URGENT);
          rival.join();
          require(first.hbmBytes() + second.hbmBytes() == BLOCK, "not exactly one got the chunk");

          Thread closer = start(first::close);
          first.free(block);
          closer.join();
          second.close();
          require(first.usedBytes() == 0, "a closed allocator has blocks");
          require(books.populatedBytes.get() == 0, "memory was left");
        });
  }

  /** Made-up pages. Only HBM is populated, and only one chunk of it fits beside the margin. */
  private static final class Books implements Pages {
    private static final long APART = 1L << 30;
    final AtomicLong populatedBytes = new AtomicLong();
    private long mappings;
    private long populatedMapping = -1;

    long freeBytes() {
      return (24 << 20) + BLOCK - populatedBytes.get();
    }

    @Override
    public int pageBytes() {
      return 4096;
    }

    @Override
    public long map(long bytes) {
      return ++mappings * APART;
    }

    @Override
    public void bind(long address, long bytes, int node) {}

    @Override
    public void populate(long address, long bytes) {
      populatedMapping = address / APART;
      populatedBytes.addAndGet(bytes);
    }

    @Override
    public void discard(long address, long bytes) {
      if (address / APART == populatedMapping) {
        populatedBytes.set(0);
      }
    }

    @Override
    public void unmap(long address, long bytes) {}
  }
}
