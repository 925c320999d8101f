package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** A table, and the rows to write into it. */
public record Load<K, V, R>(Table<K, V> table, DataStream<R> rows, RowParts<K, V, R> parts) {
  /** A row's key group, and its table's index, key and stored value as bytes. */
  static final TypeInformation<Tuple2<Integer, byte[]>> ENCODED =
      Types.TUPLE(Types.INT, Types.PRIMITIVE_ARRAY(Types.BYTE));

  /** Takes the caller's kind of row apart. */
  public interface RowParts<K, V, R> extends Serializable {
    void give(R row, RowSink<K, V> sink) throws IOException;
  }

  /** Takes the parts of a row. */
  public interface RowSink<K, V> {
    void accept(K key, V value, @Nullable Long deadline) throws IOException;
  }

  /** Checks the rows beside their source, and gives all tables' rows one type. */
  DataStream<Tuple2<Integer, byte[]>> encode(RewritePlan plan, int index) {
    return rows.flatMap(new Encoder<>(plan, index, table, parts), ENCODED)
        .name("Check table " + table.name());
  }

  private static final class Encoder<K, V, R>
      extends RichFlatMapFunction<R, Tuple2<Integer, byte[]>> {
    private static final long serialVersionUID = 1L;

    private final RewritePlan plan;
    private final int index;
    private final Table<K, V> table;
    private final RowParts<K, V, R> parts;

    @SuppressWarnings("NullAway.Init") // Flink calls open() first.
    private transient TableCodec<K, V> codec;

    @SuppressWarnings("NullAway.Init")
    private transient DataOutputSerializer buffer;

    Encoder(RewritePlan plan, int index, Table<K, V> table, RowParts<K, V, R> parts) {
      this.plan = plan;
      this.index = index;
      this.table = table;
      this.parts = parts;
    }

    @Override
    public void open(OpenContext context) {
      codec = plan.codecOf(table);
      buffer = new DataOutputSerializer(256);
    }

    @Override
    public void flatMap(R row, Collector<Tuple2<Integer, byte[]>> out) throws IOException {
      parts.give(row, (key, value, deadline) -> out.collect(encode(key, value, deadline)));
    }

    private Tuple2<Integer, byte[]> encode(K key, V value, @Nullable Long deadline)
        throws IOException {
      RowKey row = codec.bound().rowKeyOf(key);
      buffer.clear();
      VarInts.write(index, buffer);
      RewritePlan.KEYS.serialize(row, buffer);
      codec.values().serialize(codec.encodeValue(row, value, deadline), buffer);
      int group = new FlinkKeyGroups(plan.keyGroups()).groupOf(codec.bound().slotKeyOf(row).code());
      return Tuple2.of(group, buffer.getCopyOfBuffer());
    }
  }
}
