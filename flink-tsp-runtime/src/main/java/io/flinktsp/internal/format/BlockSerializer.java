package io.flinktsp.internal.format;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BTree;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Writes a block of rows. Every table has a state of this type on every backend, so this is also
 * where a restore learns the table's {@link TableFormat}.
 */
public final class BlockSerializer extends FramedSerializer {
  private static final long serialVersionUID = 1L;

  private static final int END = -1;

  private final TypeSerializer<Object> values;
  private final transient Supplier<TableFormat> format;

  /** The format is asked for on the task thread, at each snapshot. */
  public BlockSerializer(TypeSerializer<Object> values, Supplier<TableFormat> format) {
    this(values, format, new AtomicReference<>());
  }

  private BlockSerializer(
      TypeSerializer<Object> values,
      Supplier<TableFormat> format,
      AtomicReference<@Nullable TypeSerializerSnapshot<?>> restored) {
    super(restored);
    this.values = values;
    this.format = format;
  }

  /** Returns the format that the table had, once its state is registered, or null if it is new. */
  public @Nullable TableFormat restoredFormat() throws IOException {
    TypeSerializerSnapshot<?> stored = restored.get();
    return stored == null ? null : TableFormat.in(stored);
  }

  /** Reads what comes before the entries of a block of format 1, and returns their number. */
  public static int readFormatOneSize(DataInputView in) throws IOException {
    in.readBoolean();
    return VarInts.readInt(in);
  }

  /** Reads the key of a block's next row, which its value follows, or returns null at the end. */
  public static @Nullable RowKey readKey(DataInputView in) throws IOException {
    int kind = in.readByte();
    return kind == END ? null : RowKeySerializer.readContent(kind, in);
  }

  @Override
  void writeDescription(DataOutputView out) throws IOException {
    format.get().write(out);
  }

  /** A partition is written as its rows, each under its encoded key. */
  @Override
  void writeContent(Object value, Chunks chunks) throws IOException {
    Rows block = (Rows) value;
    for (int slot = 0; slot < block.size(); slot++) {
      Object held = requireNonNull(block.value(slot));
      if (held instanceof BTree partition) {
        for (RowCursor rows = partition.cursor(KeyRange.ALL, false); rows.next(); ) {
          writeRow(0, new KeyBytes(rows.key()), rows.value(), chunks.next());
        }
      } else {
        writeRow(block.code(slot), block.body(slot), held, chunks.next());
      }
    }
    chunks.next().writeByte(END);
  }

  private void writeRow(long code, @Nullable Object body, Object value, DataOutputView out)
      throws IOException {
    out.writeByte(RowKeySerializer.kindOf(body));
    RowKeySerializer.writeContent(code, body, out);
    values.serialize(value, out);
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new BlockSerializer(values.duplicate(), format, restored);
  }

  @Override
  protected List<?> parts() {
    return List.of(values);
  }

  /** Holds the table's name, and the snapshots of its keys and its values. */
  public static final class Snapshot extends FormatOneSnapshot {
    private String table = "";

    @Override
    void skip(DataInputView in, ValueReader inner) throws IOException {
      for (int count = readFormatOneSize(in); count > 0; count--) {
        RowKeySerializer.read(in);
        inner.read(in);
      }
    }

    @Override
    protected void writeOuterSnapshot(DataOutputView out) throws IOException {
      out.writeUTF(table);
    }

    @Override
    protected void readOuterSnapshot(int version, DataInputView in, ClassLoader classLoader)
        throws IOException {
      table = in.readUTF();
    }
  }
}
