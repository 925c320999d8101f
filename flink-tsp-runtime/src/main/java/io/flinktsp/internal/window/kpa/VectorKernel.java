package io.flinktsp.internal.window.kpa;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A merge sort whose first runs come from a bitonic {@link Network}.
 *
 * <p>A network is not stable and would have to move the pointers too. So it sorts one number for
 * each pair, with the key's leading bits above the pair's index. Pairs that tie only because their
 * keys were cut short are put right afterwards.
 */
final class VectorKernel implements Kernel {
  /** The pairs sorted at a time, so that the numbers stay in the cache. */
  private static final int CHUNK = 1 << 14;

  /** The numbers in one network, which fit the nearest cache. */
  private static final int BLOCK = 1 << 11;

  private final Network network;
  private final Kernel forTies;
  private long[] numbers = {};
  private long[] merged = {};

  private VectorKernel(Network network, Kernel forTies) {
    this.network = network;
    this.forTies = forTies;
  }

  /** Returns the kernel, or null if the JVM was started without the module of the Vector API. */
  static @Nullable Kernel ifAvailable() {
    if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
      return null;
    }
    try {
      Class<? extends Network> type =
          Class.forName(Network.class.getPackageName() + ".BitonicNetwork")
              .asSubclass(Network.class);
      return new VectorKernel(type.getDeclaredConstructor().newInstance(), new RadixKernel());
    } catch (ReflectiveOperationException | LinkageError e) {
      return null; // The API is incubating, so a later JDK may have changed it.
    }
  }

  @Override
  public void sort(long pairs, long scratch, int size) {
    for (int from = 0; from < size; from += Math.min(CHUNK, size - from)) {
      sortChunk(Pairs.at(pairs, from), Pairs.at(scratch, from), Math.min(CHUNK, size - from));
    }
    long runs = scratch;
    for (long width = CHUNK; width < size; width *= 2) {
      long to = runs == scratch ? pairs : scratch;
      for (long from = 0; from < size; from += 2 * width) {
        Merge merge =
            Merge.ofNeighbours(
                runs,
                (int) from,
                (int) Math.min(size, from + width),
                (int) Math.min(size, from + 2 * width),
                to);
        merge.write(0, merge.size());
      }
      runs = to;
    }
    Pairs.copy(runs, pairs, size);
  }

  private void sortChunk(long from, long to, int size) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int at = 0; at < size; at++) {
      min = Math.min(min, Pairs.key(from, at));
      max = Math.max(max, Pairs.key(from, at));
    }
    int indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(size);
    int cutBits = Math.max(0, indexBits + 1 - Long.numberOfLeadingZeros(max - min));
    int block = Math.max(network.lanes(), Math.min(BLOCK, Integer.highestOneBit(2 * size - 1)));
    int padded = (size + block - 1) / block * block;
    if (numbers.length < padded) {
      numbers = new long[padded];
      merged = new long[padded];
    }
    for (int at = 0; at < size; at++) {
      numbers[at] = (Pairs.key(from, at) - min) >>> cutBits << indexBits | at;
    }
    Arrays.fill(numbers, size, padded, Long.MAX_VALUE);
    sortNumbers(padded, block);
    int indexMask = (1 << indexBits) - 1;
    for (int at = 0; at < size; at++) {
      int index = (int) numbers[at] & indexMask;
      Pairs.put(to, at, Pairs.key(from, index), Pairs.pointer(from, index));
    }
    for (int start = 0, end = 1; cutBits > 0 && end <= size; end++) {
      if (end == size || (numbers[start] ^ numbers[end]) >>> indexBits != 0) {
        if (end - start > 1) {
          forTies.sort(Pairs.at(to, start), Pairs.at(from, start), end - start);
        }
        start = end;
      }
    }
  }

  private void sortNumbers(int size, int block) {
    int lanes = network.lanes();
    int rows = block / lanes;
    for (int offset = 0; offset < size; offset += block) {
      network.sortColumns(numbers, offset, rows);
      for (int lane = 0; lane < lanes; lane++) {
        for (int row = 0; row < rows; row++) {
          merged[offset + lane * rows + row] = numbers[offset + row * lanes + lane];
        }
      }
    }
    swapArrays();
    for (int width = rows; width < size; width *= 2) {
      for (int from = 0; from < size; from += 2 * width) {
        mergeNumbers(from, Math.min(size, from + width), Math.min(size, from + 2 * width));
      }
      swapArrays();
    }
  }

  private void mergeNumbers(int from, int middle, int end) {
    long[] runs = numbers;
    long[] to = merged;
    int left = from;
    int right = middle;
    int at = from;
    while (left < middle && right < end) {
      // No number is negative, so the difference's sign compares them without a branch.
      long difference = runs[right] - runs[left];
      int takesRight = (int) (difference >>> (Long.SIZE - 1));
      to[at++] = runs[left] + (difference & -takesRight);
      right += takesRight;
      left += 1 - takesRight;
    }
    System.arraycopy(runs, left, to, at, middle - left);
    System.arraycopy(runs, right, to, at, end - right);
  }

  private void swapArrays() {
    long[] other = numbers;
    numbers = merged;
    merged = other;
  }
}
