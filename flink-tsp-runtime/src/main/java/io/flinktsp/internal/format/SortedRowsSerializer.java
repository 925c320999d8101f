package io.flinktsp.internal.format;

import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;

/** What is left of the serializer with which format 1 wrote an unpartitioned table as one value. */
public final class SortedRowsSerializer {
  private SortedRowsSerializer() {}

  /** Holds the snapshot of the values. The bytes are a count, and each row's key and value. */
  public static final class Snapshot extends FormatOneSnapshot {
    @Override
    void skip(DataInputView in, ValueReader inner) throws IOException {
      for (int count = VarInts.readInt(in); count > 0; count--) {
        RowKeySerializer.read(in);
        inner.read(in);
      }
    }
  }
}
