package io.flinktsp.internal.numa;

import java.io.IOException;
import java.util.BitSet;

/** Where the calling thread runs. */
public interface Affinity {
  /** Returns the CPU that the calling thread is on just now, or -1 if that is unknown. */
  int currentCpu();

  /** Keeps the calling thread, and any that it starts, on the given CPUs. */
  void pin(BitSet cpus) throws IOException;
}
