package io.flinktsp.internal.order;

/**
 * A place in a sorted bundle. For a bundle that is in the store, {@code bundle} holds only its
 * first transaction's place in the order.
 */
final class Cursor implements Comparable<Cursor> {
  private static final long IN_MEMORY = -1;

  final Bundle bundle;

  /** What the bundle is reckoned to take in memory, or would. */
  final long bytes;

  final long storedAs;
  final int storedSize;
  int index;

  private Cursor(Bundle bundle, int index, long bytes, long storedAs, int storedSize) {
    this.bundle = bundle;
    this.index = index;
    this.bytes = bytes;
    this.storedAs = storedAs;
    this.storedSize = storedSize;
  }

  static Cursor inMemory(Bundle bundle, int index, long bytes) {
    return new Cursor(bundle, index, bytes, IN_MEMORY, 0);
  }

  static Cursor stored(Bundle bundle, long bytes, long number) {
    return new Cursor(bundle.head(), 0, bytes, number, bundle.size());
  }

  boolean isStored() {
    return storedAs != IN_MEMORY;
  }

  boolean hasMore() {
    return index < bundle.size();
  }

  long timestamp() {
    return bundle.timestamp(index);
  }

  @Override
  public int compareTo(Cursor other) {
    return bundle.compare(index, other.bundle, other.index);
  }
}
