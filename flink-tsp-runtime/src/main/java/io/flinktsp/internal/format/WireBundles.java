package io.flinktsp.internal.format;

import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** A bundle's bytes on the network, column by column. Its input is written by the caller. */
final class WireBundles {
  // What a transaction holds. A higher number is a stub, and gives its home.
  private static final int EVENT = 0;
  private static final int LATE_EVENT = 1;
  private static final int FIRST_STUB = 2;

  private WireBundles() {}

  static void write(Bundle bundle, TypeSerializer<Object> events, DataOutputView out)
      throws IOException {
    int size = bundle.size();
    Bundle.Flat columns = bundle.flat();
    VarInts.write(size, out);
    writeKeys(bundle.keys(), out);
    Columns.write(columns.timestamps(), size, out);
    Columns.write(columns.orderKeys(), size, out);
    writeArrivals(bundle, out);
    Columns.write(columns.ordinals(), size, out);
    Columns.write(columns.keyStarts(), size + 1, out);
    writeEvents(bundle, events, out);
  }

  static Bundle read(int input, TypeSerializer<Object> events, DataInputView in)
      throws IOException {
    int size = VarInts.readInt(in);
    return new Bundle(
        input,
        readKeys(in),
        new Bundle.Flat(
            Columns.readLongs(size, in),
            Columns.readLongs(size, in),
            readArrivals(size, in),
            Columns.readInts(size, in),
            Columns.readInts(size + 1, in),
            readEvents(size, events, in)));
  }

  static void writeKeys(DeclaredKeys keys, DataOutputView out) throws IOException {
    VarInts.write(keys.size(), out);
    Columns.write(keys.codes(), keys.size(), out);
    Columns.write(keys.uses(), keys.size(), out);
    out.writeBoolean(keys.hasBodies());
    for (int key = 0; keys.hasBodies() && key < keys.size(); key++) {
      Object body = keys.body(key);
      out.writeByte(RowKeySerializer.kindOf(body));
      if (body != null) {
        RowKeySerializer.writeContent(keys.code(key), body, out);
      }
    }
    out.writeBoolean(keys.hasRows());
    for (int key = 0; keys.hasRows() && key < keys.size(); key++) {
      DeclaredRows rows = keys.rows(key);
      out.writeBoolean(rows != null);
      if (rows != null) {
        BundleFormat.writeRows(rows, out);
      }
    }
  }

  static DeclaredKeys readKeys(DataInputView in) throws IOException {
    int size = VarInts.readInt(in);
    long[] codes = Columns.readLongs(size, in);
    int[] uses = Columns.readInts(size, in);
    @Nullable Object[] bodies = new Object[in.readBoolean() ? size : 0];
    for (int key = 0; key < bodies.length; key++) {
      int kind = in.readByte();
      bodies[key] = kind == RowKeySerializer.NUMBER ? null : RowKeySerializer.readBody(kind, in);
    }
    DeclaredKeys keys = new DeclaredKeys(codes, uses, bodies);
    boolean hasRows = in.readBoolean();
    for (int key = 0; hasRows && key < size; key++) {
      keys.setRows(key, in.readBoolean() ? BundleFormat.readRows(in) : null);
    }
    return keys;
  }

  /** Writes each run of one arrival once. A router's bundle is a single run. */
  @SuppressWarnings("ReferenceEquality") // Equal ones that are not the same just make more runs.
  private static void writeArrivals(Bundle bundle, DataOutputView out) throws IOException {
    for (int from = 0, to = 0; from < bundle.size(); from = to) {
      while (to < bundle.size() && bundle.arrival(to) == bundle.arrival(from)) {
        to++;
      }
      VarInts.write(to, out);
      BundleFormat.writeArrival(bundle.arrival(from), out);
    }
  }

  private static Arrival[] readArrivals(int size, DataInputView in) throws IOException {
    Arrival[] arrivals = new Arrival[size];
    for (int from = 0, to; from < size; from = to) {
      to = VarInts.readInt(in);
      Arrays.fill(arrivals, from, to, BundleFormat.readArrival(in));
    }
    return arrivals;
  }

  private static void writeEvents(Bundle bundle, TypeSerializer<Object> events, DataOutputView out)
      throws IOException {
    int[] tags = new int[bundle.size()];
    for (int index = 0; index < tags.length; index++) {
      Object held = bundle.event(index);
      tags[index] =
          held instanceof Stub stub
              ? FIRST_STUB + stub.home()
              : held instanceof LateEvent ? LATE_EVENT : EVENT;
    }
    Columns.write(tags, tags.length, out);
    for (int index = 0; index < tags.length; index++) {
      if (tags[index] == EVENT) {
        events.serialize(bundle.event(index), out);
      } else if (tags[index] == LATE_EVENT) {
        LateEvent late = (LateEvent) bundle.event(index);
        events.serialize(late.event(), out);
        out.writeLong(late.timestamp());
      }
    }
  }

  private static @Nullable Object[] readEvents(
      int size, TypeSerializer<Object> events, DataInputView in) throws IOException {
    int[] tags = Columns.readInts(size, in);
    @Nullable Object[] held = new Object[size];
    for (int index = 0; index < size; index++) {
      held[index] =
          switch (tags[index]) {
            case EVENT -> events.deserialize(in);
            case LATE_EVENT -> new LateEvent(events.deserialize(in), in.readLong());
            default -> Stub.of(tags[index] - FIRST_STUB);
          };
    }
    return held;
  }
}
