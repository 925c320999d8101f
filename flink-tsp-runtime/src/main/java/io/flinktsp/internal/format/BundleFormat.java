package io.flinktsp.internal.format;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.Arrival;
import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.bundle.Stub;
import io.flinktsp.internal.row.RowKey;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * A bundle's bytes, on the network and in state. Its input is written by the caller. A bundle of
 * stubs alone needs no event serializer.
 */
final class BundleFormat {
  private BundleFormat() {}

  static void write(Bundle bundle, @Nullable TypeSerializer<Object> events, DataOutputView out)
      throws IOException {
    Arrival arrival = bundle.arrival();
    DeclaredKeys keys = bundle.keys();
    VarInts.write(arrival.restores(), out);
    out.writeLong(arrival.micros());
    VarInts.write(arrival.router(), out);
    VarInts.write(bundle.size(), out);
    VarInts.write(keys.size(), out);
    long timestamp = 0;
    for (int index = 0; index < bundle.size(); index++) {
      VarInts.write(bundle.timestamp(index) - timestamp, out);
      timestamp = bundle.timestamp(index);
      VarInts.write(bundle.orderKey(index), out);
      VarInts.write(bundle.ordinal(index), out);
      VarInts.write(bundle.endKey(index) - bundle.firstKey(index), out);
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        Object body = keys.body(key);
        long use = 2L * keys.table(key) + (keys.isWrite(key) ? 1 : 0);
        VarInts.write(use * RowKeySerializer.KINDS + RowKeySerializer.kindOf(body), out);
        RowKeySerializer.writeContent(keys.code(key), body, out);
      }
      if (bundle.event(index) instanceof Stub stub) {
        VarInts.write(stub.home() + 1, out);
      } else {
        out.writeByte(0);
        requireNonNull(events).serialize(bundle.event(index), out);
      }
    }
  }

  static Bundle read(int input, @Nullable TypeSerializer<Object> events, DataInputView in)
      throws IOException {
    Arrival arrival = new Arrival(VarInts.readInt(in), in.readLong(), VarInts.readInt(in));
    int size = VarInts.readInt(in);
    Bundle bundle = new Bundle(input, size, VarInts.readInt(in));
    long timestamp = 0;
    for (int index = 0; index < size; index++) {
      timestamp += VarInts.read(in);
      long orderKey = VarInts.read(in);
      int ordinal = VarInts.readInt(in);
      for (int keys = VarInts.readInt(in); keys > 0; keys--) {
        int header = VarInts.readInt(in);
        int use = header / RowKeySerializer.KINDS;
        RowKey key = RowKeySerializer.readContent(header % RowKeySerializer.KINDS, in);
        bundle.keys().add(use / 2, key.code(), key.body(), use % 2 == 1);
      }
      int home = VarInts.readInt(in) - 1;
      Object event = home < 0 ? requireNonNull(events).deserialize(in) : new Stub(home);
      bundle.add(timestamp, orderKey, ordinal, event);
    }
    return bundle.seal(arrival);
  }
}
