package io.flinktsp.internal.window.kpa;

/** How a {@link KpaSorter} sorts on each thread. All choices give the same order. */
public enum KernelChoice {
  /** The radix sort, or the vector kernel where that is available and measures faster. */
  FASTEST,
  RADIX,
  /** Needs a JVM started with {@code --add-modules jdk.incubator.vector}. */
  VECTOR;

  Kernel create() {
    Kernel vector = this == RADIX ? null : VectorKernel.ifAvailable();
    if (vector != null) {
      return this == VECTOR
          ? vector
          : new RacingKernel(new RadixKernel(), vector, System::nanoTime);
    }
    if (this == VECTOR) {
      throw new IllegalStateException(
          "The vector kernel needs a JVM started with --add-modules jdk.incubator.vector");
    }
    return new RadixKernel();
  }
}
