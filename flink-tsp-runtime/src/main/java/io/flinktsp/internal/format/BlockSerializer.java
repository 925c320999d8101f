package io.flinktsp.internal.format;

import io.flinktsp.internal.store.Rows;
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

  /** Reads what comes before a block's rows, and returns their number. */
  public static int readSize(DataInputView in) throws IOException {
    in.readBoolean();
    return VarInts.readInt(in);
  }

  @Override
  void writeDescription(DataOutputView out) throws IOException {
    format.get().write(out);
  }

  @Override
  void writeContent(Object value, Chunks chunks) throws IOException {
    Rows block = (Rows) value;
    chunks.next().writeBoolean(block.isPacked());
    VarInts.write(block.size(), chunks.next());
    for (int slot = 0; slot < block.size(); slot++) {
      DataOutputView out = chunks.next();
      Object body = block.body(slot);
      out.writeByte(RowKeySerializer.kindOf(body));
      RowKeySerializer.writeContent(block.code(slot), body, out);
      values.serialize(block.value(slot), out);
    }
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
      for (int count = readSize(in); count > 0; count--) {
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
