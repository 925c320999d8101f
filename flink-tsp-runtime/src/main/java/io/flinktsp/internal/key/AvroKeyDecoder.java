package io.flinktsp.internal.key;

import java.nio.ByteBuffer;
import org.apache.avro.io.Decoder;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link AvroKeyEncoder} wrote. An array comes in blocks of one item. */
final class AvroKeyDecoder extends Decoder {
  private final KeyReader in;

  AvroKeyDecoder(KeyReader in) {
    this.in = in;
  }

  @Override
  public void readNull() {}

  @Override
  public boolean readBoolean() {
    return in.readNumber() != 0;
  }

  @Override
  public int readInt() {
    return in.readInt();
  }

  @Override
  public long readLong() {
    return in.readNumber();
  }

  @Override
  public float readFloat() {
    return (Float) Scalars.of(Float.class).read(in);
  }

  @Override
  public double readDouble() {
    return (Double) Scalars.of(Double.class).read(in);
  }

  @Override
  public Utf8 readString(@Nullable Utf8 reuse) {
    return new Utf8(in.readBytes());
  }

  @Override
  public String readString() {
    return readString(null).toString();
  }

  @Override
  public void skipString() {
    in.readBytes();
  }

  @Override
  public ByteBuffer readBytes(@Nullable ByteBuffer reuse) {
    return ByteBuffer.wrap(in.readBytes());
  }

  @Override
  public void skipBytes() {
    in.readBytes();
  }

  @Override
  public void readFixed(byte[] bytes, int start, int length) {
    System.arraycopy(in.readBytes(), 0, bytes, start, length);
  }

  @Override
  public void skipFixed(int length) {
    in.readBytes();
  }

  @Override
  public int readEnum() {
    return in.readInt();
  }

  @Override
  public int readIndex() {
    return in.readInt();
  }

  @Override
  public long readArrayStart() {
    return in.readNumber();
  }

  @Override
  public long arrayNext() {
    return in.readNumber();
  }

  @Override
  public long skipArray() {
    return in.readNumber();
  }

  @Override
  public long readMapStart() {
    throw new UnsupportedOperationException("A key has no map");
  }

  @Override
  public long mapNext() {
    return readMapStart();
  }

  @Override
  public long skipMap() {
    return readMapStart();
  }
}
