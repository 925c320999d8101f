package io.flinktsp.internal.order;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.HeapSizes;
import java.util.List;

/** Reckons what bundles take on the heap. Any thread may call this. */
public final class Weigher {
  private static final int BUNDLE_BYTES = 320;
  private static final int TRANSACTION_BYTES = 32;
  private static final int KEY_BYTES = 16;
  private static final int DECLARED_ROW_BYTES = 64;

  /** By input. */
  private final List<HeapSizes> events;

  public Weigher(List<HeapSizes> events) {
    this.events = events;
  }

  public long bytesOf(Bundle bundle) {
    if (bundle.eventBytes() == Bundle.UNWEIGHED) {
      long bytes = 0;
      for (int index = 0; index < bundle.size(); index++) {
        bytes += eventBytesOf(bundle, index);
      }
      bundle.setEventBytes(bytes);
    }
    if (bundle.keyBytes() == Bundle.UNWEIGHED) {
      bundle.setKeyBytes(bytesOf(bundle.keys(), 0, bundle.keys().size()));
    }
    DeclaredKeys predicted = bundle.predictedKeys();
    return BUNDLE_BYTES
        + (long) bundle.size() * TRANSACTION_BYTES
        + bundle.eventBytes()
        + bundle.keyBytes()
        + (predicted == null ? 0 : bytesOf(predicted, 0, predicted.size()));
  }

  /** Returns what one transaction adds to its bundle. */
  long bytesOf(Bundle bundle, int index) {
    return TRANSACTION_BYTES
        + eventBytesOf(bundle, index)
        + bytesOf(bundle.keys(), bundle.firstKey(index), bundle.endKey(index));
  }

  private long eventBytesOf(Bundle bundle, int index) {
    Object held = bundle.event(index);
    return held instanceof Stub
        ? 0
        : events
            .get(bundle.input())
            .applyAsLong(held instanceof LateEvent late ? late.event() : held);
  }

  private static long bytesOf(DeclaredKeys keys, int from, int to) {
    long bytes = (long) (to - from) * KEY_BYTES;
    for (int key = from; key < to && (keys.hasBodies() || keys.hasRows()); key++) {
      bytes += RowKey.bytesOf(keys.body(key));
      DeclaredRows rows = keys.rows(key);
      if (rows != null) {
        for (int row = 0; row < rows.size(); row++) {
          bytes += DECLARED_ROW_BYTES + rows.key(row).length;
        }
      }
    }
    return bytes;
  }
}
