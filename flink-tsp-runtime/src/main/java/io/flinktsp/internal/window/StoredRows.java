package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.RecordLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Steps through the rows of one segment. It begins before the first. */
final class StoredRows {
  private final RecordLayout layout;
  private final ByteBuffer bytes;
  private int start;
  private int end;

  StoredRows(RecordLayout layout, byte[] segment) {
    this.layout = layout;
    bytes = ByteBuffer.wrap(segment).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Moves to the next row, and returns whether there is one. */
  boolean next() {
    if (end == bytes.limit()) {
      return false;
    }
    start = end;
    end = tailStart() + (layout.hasTail() ? bytes.getInt(tailStart() - Integer.BYTES) : 0);
    return true;
  }

  long column(int index) {
    return bytes.getLong(start + index * Long.BYTES);
  }

  long code() {
    return column(0);
  }

  int start() {
    return start;
  }

  int tailStart() {
    return start + layout.fixedBytes();
  }

  int end() {
    return end;
  }
}
