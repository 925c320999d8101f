package io.flinktsp.internal.format;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** A bundle's bytes in state. Its input is written by the caller. */
final class BundleFormat {
  // What follows a transaction's keys. A higher number is a stub, and gives its home.
  private static final int EVENT = 0;
  private static final int LATE_EVENT = 1;
  private static final int FIRST_STUB = 2;

  /** Comes before a partition of which single rows are declared. No key is of this kind. */
  private static final int WITH_ROWS = RowKeySerializer.KINDS - 1;

  private BundleFormat() {}

  static void write(Bundle bundle, TypeSerializer<Object> events, DataOutputView out)
      throws IOException {
    VarInts.write(bundle.size(), out);
    VarInts.write(bundle.keys().size(), out);
    for (int index = 0; index < bundle.size(); index++) {
      writePlace(bundle, index, out);
      writeKeys(bundle.keys(), bundle.firstKey(index), bundle.endKey(index), out);
      writeEvent(bundle.event(index), events, out);
    }
  }

  static Bundle read(int input, ValueReader events, DataInputView in) throws IOException {
    int size = VarInts.readInt(in);
    Bundle bundle = new Bundle(input, size, VarInts.readInt(in));
    long timestamp = 0;
    for (int index = 0; index < size; index++) {
      timestamp += VarInts.read(in);
      long orderKey = VarInts.read(in);
      int ordinal = VarInts.readInt(in);
      Arrival arrival = ordinal % 2 == 0 ? bundle.arrival(index - 1) : readArrival(in);
      readKeys(bundle.keys(), in);
      bundle.add(timestamp, orderKey, arrival, ordinal / 2, readEvent(events, in));
    }
    return bundle;
  }

  /** The lowest bit of the ordinal says whether an arrival other than the last one follows. */
  private static void writePlace(Bundle bundle, int index, DataOutputView out) throws IOException {
    Arrival arrival = bundle.arrival(index);
    // Not equals: on JDK 17, a record's generated methods pin its class loader (JDK-8078641).
    boolean newArrival = index == 0 || arrival.compareTo(bundle.arrival(index - 1)) != 0;
    VarInts.write(bundle.timestamp(index) - (index == 0 ? 0 : bundle.timestamp(index - 1)), out);
    VarInts.write(bundle.orderKey(index), out);
    VarInts.write(2L * bundle.ordinal(index) + (newArrival ? 1 : 0), out);
    if (newArrival) {
      writeArrival(arrival, out);
    }
  }

  static void writeArrival(Arrival arrival, DataOutputView out) throws IOException {
    VarInts.write(arrival.restores(), out);
    out.writeLong(arrival.micros());
    VarInts.write(arrival.router(), out);
  }

  static Arrival readArrival(DataInputView in) throws IOException {
    return new Arrival(VarInts.readInt(in), in.readLong(), VarInts.readInt(in));
  }

  static void writeRows(DeclaredRows rows, DataOutputView out) throws IOException {
    out.writeBoolean(rows.readsAll());
    VarInts.write(rows.size(), out);
    for (int row = 0; row < rows.size(); row++) {
      VarInts.writeBytes(rows.key(row), out);
      out.writeBoolean(rows.isWrite(row));
    }
  }

  static DeclaredRows readRows(DataInputView in) throws IOException {
    DeclaredRows rows = new DeclaredRows();
    if (in.readBoolean()) {
      rows.allowReadingAll();
    }
    for (int count = VarInts.readInt(in); count > 0; count--) {
      rows.add(VarInts.readBytes(in), in.readBoolean());
    }
    return rows;
  }

  private static void writeKeys(DeclaredKeys keys, int from, int to, DataOutputView out)
      throws IOException {
    VarInts.write(to - from, out);
    for (int key = from; key < to; key++) {
      DeclaredRows rows = keys.rows(key);
      if (rows != null) {
        VarInts.write(WITH_ROWS, out);
        writeRows(rows, out);
      }
      Object body = keys.body(key);
      long use = 2L * keys.table(key) + (keys.isWrite(key) ? 1 : 0);
      VarInts.write(use * RowKeySerializer.KINDS + RowKeySerializer.kindOf(body), out);
      RowKeySerializer.writeContent(keys.code(key), body, out);
    }
  }

  private static void readKeys(DeclaredKeys keys, DataInputView in) throws IOException {
    for (int count = VarInts.readInt(in); count > 0; count--) {
      int header = VarInts.readInt(in);
      DeclaredRows rows = header == WITH_ROWS ? readRows(in) : null;
      header = rows == null ? header : VarInts.readInt(in);
      int use = header / RowKeySerializer.KINDS;
      RowKey key = RowKeySerializer.readContent(header % RowKeySerializer.KINDS, in);
      keys.add(use / 2, key.code(), key.body(), use % 2 == 1);
      keys.setRows(keys.size() - 1, rows);
    }
  }

  private static void writeEvent(Object held, TypeSerializer<Object> events, DataOutputView out)
      throws IOException {
    if (held instanceof Stub stub) {
      VarInts.write(FIRST_STUB + stub.home(), out);
    } else if (held instanceof LateEvent late) {
      out.writeByte(LATE_EVENT);
      events.serialize(late.event(), out);
      out.writeLong(late.timestamp());
    } else {
      out.writeByte(EVENT);
      events.serialize(held, out);
    }
  }

  private static Object readEvent(ValueReader events, DataInputView in) throws IOException {
    int tag = VarInts.readInt(in);
    if (tag >= FIRST_STUB) {
      return new Stub(tag - FIRST_STUB);
    }
    Object event = events.read(in);
    return tag == EVENT ? event : new LateEvent(event, in.readLong());
  }
}
