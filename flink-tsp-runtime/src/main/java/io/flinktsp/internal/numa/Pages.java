package io.flinktsp.internal.numa;

import java.io.IOException;

/** Native memory by the page, on chosen nodes. Addresses and sizes are multiples of a page. */
public interface Pages {
  int pageBytes();

  /** Returns new address space, which takes no memory until it is written. */
  long map(long bytes) throws IOException;

  /** Has all future pages of a range come from a node, while that node has any. */
  void bind(long address, long bytes, int node) throws IOException;

  /** Takes memory for a range now, and fills it with zeros. */
  void populate(long address, long bytes) throws IOException;

  /** Gives a range's memory back to the system. It stays mapped and bound, and reads as zeros. */
  void discard(long address, long bytes) throws IOException;

  /** Gives address space back. To touch it afterwards crashes the JVM. */
  void unmap(long address, long bytes) throws IOException;
}
