package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.store.Sums;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Sums the stored parts of a table's counters. They fit on a heap, as they did on each shard's. */
final class TotalsOperator<K, V, R> extends AbstractStreamOperator<R>
    implements OneInputStreamOperator<Tuple2<K, V>, R>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final Table<K, V> table;
  private final TableReader.RowFactory<K, V, R> factory;

  @SuppressWarnings("NullAway.Init") // Flink calls open() first.
  private transient KeyCodec keys;

  @SuppressWarnings("NullAway.Init")
  private transient Map<KeyBytes, Object> totals;

  TotalsOperator(Table<K, V> table, TableReader.RowFactory<K, V, R> factory) {
    this.table = table;
    this.factory = factory;
  }

  @Override
  public void open() throws Exception {
    super.open();
    keys = KeyCodec.of(table);
    totals = new HashMap<>();
  }

  @Override
  public void processElement(StreamRecord<Tuple2<K, V>> part) {
    totals.merge(new KeyBytes(keys.encode(part.getValue().f0)), part.getValue().f1, Sums::of);
  }

  @Override
  @SuppressWarnings("unchecked") // They are the table's own keys and values.
  public void endInput() {
    totals.forEach(
        (key, total) ->
            output.collect(
                new StreamRecord<>(factory.create((K) keys.decode(key.bytes()), (V) total, null))));
  }
}
