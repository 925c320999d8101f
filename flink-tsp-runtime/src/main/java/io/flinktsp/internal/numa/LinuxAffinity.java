package io.flinktsp.internal.numa;

import java.io.IOException;
import java.util.BitSet;

/** Linux's scheduler, through JNA. */
public final class LinuxAffinity implements Affinity {
  private static final int CALLING_THREAD = 0;

  private final NativeFunction getCpu = Libc.find("sched_getcpu");
  private final NativeFunction setAffinity = Libc.find("sched_setaffinity");

  /** Loads JNA, and throws with the reason if that cannot be done here. */
  public LinuxAffinity() throws IOException {}

  @Override
  public int currentCpu() {
    try {
      return getCpu.callInt();
    } catch (IOException e) {
      return -1;
    }
  }

  @Override
  public void pin(BitSet cpus) throws IOException {
    long[] mask = cpus.toLongArray();
    setAffinity.callInt(CALLING_THREAD, (long) mask.length * Long.BYTES, mask);
  }
}
