package io.flinktsp.internal.numa;

import java.io.IOException;
import java.util.Map;

/** Linux's memory calls, through JNA. The constants are those of x86-64 and AArch64. */
public final class LinuxPages implements Pages {
  private static final Map<String, Long> MBIND = Map.of("amd64", 237L, "aarch64", 235L);
  private static final int READ_WRITE = 0x1 | 0x2;
  private static final int PRIVATE_ANONYMOUS_NORESERVE = 0x2 | 0x20 | 0x4000;
  private static final int MADV_DONTNEED = 4;

  /** Under {@code MPOL_BIND}, a full node has the kernel kill the process. */
  private static final long MPOL_PREFERRED = 1;

  private static final int MAX_NODES = 1024;

  private final long mbind = mbindNumber();
  private final NativeFunction syscall = Libc.find("syscall");
  private final NativeFunction mmap = Libc.find("mmap");
  private final NativeFunction munmap = Libc.find("munmap");
  private final NativeFunction madvise = Libc.find("madvise");
  private final NativeFunction memset = Libc.find("memset");
  private final int pageBytes = Libc.find("getpagesize").callInt();

  /** Loads JNA, and throws with the reason if that cannot be done here. */
  public LinuxPages() throws IOException {}

  @Override
  public int pageBytes() {
    return pageBytes;
  }

  @Override
  public long map(long bytes) throws IOException {
    return mmap.callLong(0L, bytes, READ_WRITE, PRIVATE_ANONYMOUS_NORESERVE, -1, 0L);
  }

  @Override
  public void bind(long address, long bytes, int node) throws IOException {
    long[] mask = new long[MAX_NODES / Long.SIZE];
    mask[node / Long.SIZE] = 1L << (node % Long.SIZE);
    try {
      // The kernel reads one bit less than it is told. The C library has no mbind of its own.
      syscall.callLong(mbind, address, bytes, MPOL_PREFERRED, mask, MAX_NODES + 1L, 0L);
    } catch (IOException e) {
      throw new IOException("mbind to node " + node + " was refused (" + e.getMessage() + ")", e);
    }
  }

  @Override
  public void populate(long address, long bytes) throws IOException {
    memset.callLong(address, 0, bytes);
  }

  @Override
  public void discard(long address, long bytes) throws IOException {
    madvise.callInt(address, bytes, MADV_DONTNEED);
  }

  @Override
  public void unmap(long address, long bytes) throws IOException {
    munmap.callInt(address, bytes);
  }

  private static long mbindNumber() throws IOException {
    Long number = MBIND.get(System.getProperty("os.arch"));
    if (number == null) {
      throw new IOException("pages can be bound on x86-64 and AArch64 only");
    }
    return number;
  }
}
