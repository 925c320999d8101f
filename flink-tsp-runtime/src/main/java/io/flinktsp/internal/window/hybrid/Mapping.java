package io.flinktsp.internal.window.hybrid;

import io.flinktsp.internal.numa.Pages;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Address space that is bound to one node.
 *
 * <p>To touch an unmapped address crashes the whole TaskManager. So at the end the memory goes back
 * at once, but the addresses only when neither a block nor its allocator is reachable.
 */
final class Mapping {
  /** A huge page. Memory is taken from a node and given back in these. */
  static final int CHUNK_BYTES = 2 << 20;

  private final Pages pages;
  private final long mapped;
  private final long mappedBytes;
  private final long start;

  /** Is never read: it only has to become unreachable together with this. */
  @SuppressWarnings("UnusedVariable")
  private @Nullable Object lateUnmapping;

  Mapping(Pages pages, int chunks, int node) throws IOException {
    this.pages = pages;
    mappedBytes = (chunks + 1L) * CHUNK_BYTES;
    mapped = pages.map(mappedBytes);
    start = roundUp(mapped, CHUNK_BYTES);
    try {
      pages.bind(mapped, mappedBytes, node);
    } catch (IOException e) {
      pages.unmap(mapped, mappedBytes);
      throw e;
    }
  }

  static long roundUp(long bytes, long unit) {
    return (bytes + unit - 1) / unit * unit;
  }

  long start() {
    return start;
  }

  void populate(int chunk) {
    call(() -> pages.populate(start + (long) chunk * CHUNK_BYTES, CHUNK_BYTES));
  }

  void discard(int chunk) {
    call(() -> pages.discard(start + (long) chunk * CHUNK_BYTES, CHUNK_BYTES));
  }

  void unmapNow() {
    call(() -> pages.unmap(mapped, mappedBytes));
  }

  void unmapOnceUnreachable() {
    lateUnmapping = new LateUnmapping();
    call(() -> pages.discard(mapped, mappedBytes));
  }

  /** These fail only for a range that is not ours, which would be a bug. */
  private static void call(Call call) {
    try {
      call.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Call {
    void run() throws IOException;
  }

  /** A {@code Cleaner} would need a thread, which would hold the job's class loader. */
  private final class LateUnmapping {
    @Override
    @SuppressWarnings({"deprecation", "removal", "Finalize"})
    protected void finalize() throws IOException {
      pages.unmap(mapped, mappedBytes);
    }
  }
}
