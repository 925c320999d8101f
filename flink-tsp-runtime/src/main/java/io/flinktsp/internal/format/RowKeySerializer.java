package io.flinktsp.internal.format;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.PageId;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/** Writes a key as its kind and then its number, text or bytes. */
public final class RowKeySerializer extends ImmutableSerializer<RowKey> {
  private static final long serialVersionUID = 1L;

  /** How many kinds there are. Other formats pack a kind into a number beside their own fields. */
  public static final int KINDS = 4;

  /** The kind of a key that is its own code, and has no body. */
  public static final int NUMBER = 0;

  private static final int TEXT = 1;
  private static final int BYTES = 2;

  /** The kind of a page's key, which only this serializer meets. */
  private static final int PAGE = KINDS;

  public static int kindOf(@Nullable Object body) {
    return body == null ? NUMBER : body instanceof String ? TEXT : BYTES;
  }

  public static void write(RowKey key, DataOutputView out) throws IOException {
    if (key.body() instanceof PageId page) {
      out.writeByte(PAGE);
      write(page.partition(), out);
      out.writeLong(page.number());
      out.writeLong(key.code());
      return;
    }
    out.writeByte(kindOf(key.body()));
    writeContent(key.code(), key.body(), out);
  }

  public static RowKey read(DataInputView in) throws IOException {
    int kind = in.readByte();
    if (kind == PAGE) {
      PageId page = new PageId(read(in), in.readLong());
      return new RowKey(in.readLong(), page);
    }
    return readContent(kind, in);
  }

  /** Writes a key whose kind is written elsewhere. */
  public static void writeContent(long code, @Nullable Object body, DataOutputView out)
      throws IOException {
    if (body == null) {
      out.writeLong(code);
    } else if (body instanceof String text) {
      StringValue.writeString(text, out);
    } else {
      VarInts.writeBytes(((KeyBytes) body).bytes(), out);
    }
  }

  public static RowKey readContent(int kind, DataInputView in) throws IOException {
    return kind == NUMBER ? new RowKey(in.readLong(), null) : RowKey.withBody(readBody(kind, in));
  }

  @Override
  public void serialize(RowKey key, DataOutputView out) throws IOException {
    write(key, out);
  }

  @Override
  public RowKey deserialize(DataInputView in) throws IOException {
    return read(in);
  }

  @Override
  public TypeSerializer<RowKey> duplicate() {
    return this;
  }

  @Override
  public TypeSerializerSnapshot<RowKey> snapshotConfiguration() {
    return new Snapshot();
  }

  @Override
  protected List<?> parts() {
    return List.of();
  }

  static Object readBody(int kind, DataInputView in) throws IOException {
    if (kind == TEXT) {
      return StringValue.readString(in);
    }
    if (kind != BYTES) {
      throw new IOException("A stored key is of the unknown kind " + kind);
    }
    return new KeyBytes(VarInts.readBytes(in));
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<RowKey> {
    public Snapshot() {
      super(RowKeySerializer::new);
    }
  }
}
