package io.flinktsp.internal.window;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * One Flink record from a bundler to a store, as plain bytes that are never in a snapshot.
 *
 * <p>Most hold rows for one slice, side and pane. If those might be late, their events and
 * timestamps follow as <em>originals</em>. The others are {@link Probe probes}.
 */
public final class Parcel {
  static final int HEADER_BYTES = 20;
  private static final int PROBE = -1;

  private final ByteBuffer bytes;

  public Parcel(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  static byte[] ofRows(
      int slice, int side, long pane, RowBuffer rows, @Nullable DataOutputSerializer originals) {
    int more = originals == null ? 0 : originals.length();
    byte[] parcel = new byte[HEADER_BYTES + rows.length() + more];
    ByteBuffer out = start(parcel, slice, side, pane).putInt(rows.length());
    out.put(rows.array(), 0, rows.length());
    if (originals != null) {
      out.put(originals.getSharedBuffer(), 0, more);
    }
    return parcel;
  }

  public static byte[] ofProbe(int slice, Probe probe) {
    byte[] parcel = new byte[HEADER_BYTES + 2 * Long.BYTES];
    start(parcel, slice, PROBE, probe.watermark())
        .putInt(0)
        .putLong(probe.sender())
        .putLong(probe.token());
    return parcel;
  }

  public int slice() {
    return bytes.getInt(0);
  }

  /** Returns the probe, or null if this holds rows. */
  public @Nullable Probe probe() {
    return side() == PROBE
        ? new Probe(bytes.getLong(HEADER_BYTES), bytes.getLong(HEADER_BYTES + Long.BYTES), pane())
        : null;
  }

  int side() {
    return bytes.getInt(4);
  }

  long pane() {
    return bytes.getLong(8);
  }

  int rowBytes() {
    return bytes.getInt(16);
  }

  byte[] array() {
    return bytes.array();
  }

  DataInputDeserializer originals() {
    int from = HEADER_BYTES + rowBytes();
    return new DataInputDeserializer(array(), from, array().length - from);
  }

  private static ByteBuffer start(byte[] parcel, int slice, int side, long time) {
    return new Parcel(parcel).bytes.putInt(slice).putInt(side).putLong(time);
  }

  /** A bundler's question whether a store has closed no window beyond the bundler's watermark. */
  public record Probe(long sender, long token, long watermark) {}
}
