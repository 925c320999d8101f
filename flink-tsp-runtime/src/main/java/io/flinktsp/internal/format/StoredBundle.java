package io.flinktsp.internal.format;

import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Unreleased transactions in the store. The job that restores them may number its inputs and tables
 * differently, and have other shards.
 *
 * @param tables the names of the tables, by the indexes that the bundle uses
 * @param bundle the transactions. Its input index means nothing.
 */
public record StoredBundle(List<String> tables, Bundle bundle) {
  /**
   * Returns the transactions as the given input of a restored job: without stubs, older by a
   * restore, and with no keys, which that job has to declare.
   */
  public Bundle restore(int input) {
    Bundle restored = new Bundle(input, bundle.size(), 0);
    for (int index = 0; index < bundle.size(); index++) {
      if (!(bundle.event(index) instanceof Stub)) {
        restored.add(
            bundle.timestamp(index),
            bundle.orderKey(index),
            bundle.arrival(index).afterRestore(),
            bundle.ordinal(index),
            bundle.event(index));
      }
    }
    return restored;
  }

  /** Returns the tables of which the transactions have declared rows. */
  public List<String> declaredTables() {
    return IntStream.range(0, bundle.keys().size())
        .map(bundle.keys()::table)
        .distinct()
        .mapToObj(tables::get)
        .toList();
  }

  public static StoredBundle read(ValueReader events, DataInputView in) throws IOException {
    List<String> tables = new ArrayList<>();
    for (int count = VarInts.readInt(in); count > 0; count--) {
      tables.add(in.readUTF());
    }
    return new StoredBundle(tables, BundleFormat.read(0, events, in));
  }

  void write(TypeSerializer<Object> events, DataOutputView out) throws IOException {
    VarInts.write(tables.size(), out);
    for (String table : tables) {
      out.writeUTF(table);
    }
    BundleFormat.write(bundle, events, out);
  }
}
