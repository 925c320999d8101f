package io.flinktsp.internal.type;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Writes numbers seven bits a byte, so that small ones are short. */
public final class VarInts {
  private VarInts() {}

  /** Writes a number that is rarely negative. */
  public static void write(long value, DataOutput out) throws IOException {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out.writeByte((int) rest | 0x80);
    }
    out.writeByte((int) rest);
  }

  public static long read(DataInput in) throws IOException {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = in.readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  public static int readInt(DataInput in) throws IOException {
    return Math.toIntExact(read(in));
  }

  /** Writes an array after its length. */
  public static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    write(bytes.length, out);
    out.write(bytes);
  }

  public static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[readInt(in)];
    in.readFully(bytes);
    return bytes;
  }
}
