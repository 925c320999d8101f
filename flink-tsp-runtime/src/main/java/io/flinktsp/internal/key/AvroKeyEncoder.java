package io.flinktsp.internal.key;

import java.nio.ByteBuffer;
import org.apache.avro.io.Encoder;
import org.apache.avro.util.Utf8;

/** Takes the values of an Avro record to a {@link KeyWriter}. */
final class AvroKeyEncoder extends Encoder {
  private final KeyWriter out;

  AvroKeyEncoder(KeyWriter out) {
    this.out = out;
  }

  @Override
  public void writeNull() {}

  @Override
  public void writeBoolean(boolean value) {
    out.writeNumber(value ? 1 : 0);
  }

  @Override
  public void writeInt(int value) {
    out.writeNumber(value);
  }

  @Override
  public void writeLong(long value) {
    out.writeNumber(value);
  }

  @Override
  public void writeFloat(float value) {
    Scalars.of(Float.class).write(value, out);
  }

  @Override
  public void writeDouble(double value) {
    Scalars.of(Double.class).write(value, out);
  }

  @Override
  public void writeString(Utf8 text) {
    out.writeBytes(text.getBytes(), text.getByteLength());
  }

  @Override
  public void writeBytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    out.writeBytes(bytes, bytes.length);
  }

  @Override
  public void writeBytes(byte[] bytes, int start, int length) {
    writeBytes(ByteBuffer.wrap(bytes, start, length));
  }

  @Override
  public void writeFixed(byte[] bytes, int start, int length) {
    writeBytes(bytes, start, length);
  }

  @Override
  public void writeEnum(int symbol) {
    out.writeNumber(symbol);
  }

  @Override
  public void writeIndex(int branch) {
    out.writeNumber(branch);
  }

  @Override
  public void writeArrayStart() {}

  @Override
  public void setItemCount(long count) {}

  @Override
  public void startItem() {
    out.writeNumber(1);
  }

  @Override
  public void writeArrayEnd() {
    out.writeNumber(0);
  }

  @Override
  public void writeMapStart() {
    throw new UnsupportedOperationException("A key has no map");
  }

  @Override
  public void writeMapEnd() {
    writeMapStart();
  }

  @Override
  public void flush() {}
}
