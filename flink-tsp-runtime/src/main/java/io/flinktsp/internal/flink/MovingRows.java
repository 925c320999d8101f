package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.RowKeySerializer;
import io.flinktsp.internal.format.StoredValues;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.RowSink;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the restored rows whose keys have new bytes, and the entries of new indexes, until they go
 * to their new owners. They must all have left their table first, or a row that arrives could meet
 * an old one with its bytes. They wait in keyed state, which is on disk if the table was.
 */
final class MovingRows {
  private static final int BATCH_BYTES = 256 * 1024;

  private final KeyedScope scope;
  private final Serializers serializers;
  private final DataOutputSerializer batch = new DataOutputSerializer(1024);

  /** The table of each batch that is stored. */
  private final Queue<Integer> tables = new ArrayDeque<>();

  private long taken;

  MovingRows(KeyedScope scope, Serializers serializers) {
    this.scope = scope;
    this.serializers = serializers;
  }

  /** Returns what takes one table's rows, after the last of which comes {@link #flush}. */
  RowSink sinkFor(int table) {
    TypeSerializer<Object> values = StoredValues.of(serializers, table);
    return (key, value) -> {
      RowKeySerializer.write(key, batch);
      values.serialize(value, batch);
      if (batch.length() >= BATCH_BYTES) {
        flush(table);
      }
    };
  }

  void flush(int table) throws Exception {
    if (batch.length() > 0) {
      batches().put(taken + tables.size(), batch.getCopyOfBuffer());
      tables.add(table);
      batch.clear();
    }
  }

  /** Takes out the next batch, or returns null after the last. */
  @Nullable MovedRows take() throws Exception {
    Integer table = tables.poll();
    if (table == null) {
      return null;
    }
    MovedRows moved = read(table, taken);
    batches().remove(taken++);
    return moved;
  }

  /** Shows the visitor a table's rows, and leaves them here. It may add rows of another table. */
  void visit(int table, TableStore.Visitor visitor) throws Exception {
    long number = taken;
    for (int owner : List.copyOf(tables)) {
      Rows rows = owner == table ? read(table, number).rows() : new Rows(false, 0);
      for (int slot = 0; slot < rows.size(); slot++) {
        visitor.visit(rows.key(slot), requireNonNull(rows.value(slot)));
      }
      number++;
    }
  }

  private MovedRows read(int table, long number) throws Exception {
    DataInputDeserializer in = new DataInputDeserializer(batches().get(number));
    TypeSerializer<Object> values = StoredValues.of(serializers, table);
    Rows rows = new Rows(false, 0);
    while (in.available() > 0) {
      RowKey key = RowKeySerializer.read(in);
      rows.set(rows.add(key.code(), key.body()), values.deserialize(in));
    }
    return new MovedRows(table, rows);
  }

  private MapState<Long, byte[]> batches() throws Exception {
    scope.selectGroup(scope.ownGroups().getStartKeyGroup());
    return scope.state(ShardStates.moving());
  }
}
