package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.format.Header;
import io.flinktsp.internal.key.RowKey;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.state.api.SavepointReader;
import org.apache.flink.state.api.functions.KeyedStateReaderFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Adds the reading of one table to a job. */
public final class TableReader<K, V, R> {
  private static final TypeInformation<byte[]> HEADER =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  private final StreamExecutionEnvironment env;
  private final StoredOperator stored;
  private final Table<K, V> table;
  private final RowFactory<K, V, R> factory;
  private final TypeInformation<R> rowType;

  /** Makes the caller's kind of row. */
  public interface RowFactory<K, V, R> extends Serializable {
    R create(K key, V value, @Nullable Long deadline);
  }

  public TableReader(
      StreamExecutionEnvironment env,
      StoredOperator stored,
      Table<K, V> table,
      RowFactory<K, V, R> factory,
      TypeInformation<R> rowType)
      throws IOException {
    Backends.checkNoCheckpoints(env);
    stored.checkFits(TableCodec.of(table, env));
    this.env = env;
    this.stored = stored;
    this.table = table;
    this.factory = factory;
    this.rowType = rowType;
  }

  /** A row that has expired may be stored still, and would come back if expiry was turned off. */
  public DataStream<R> readAtFrontier() throws IOException {
    if (table.expiry().isEmpty()) {
      return readAt(Long.MIN_VALUE);
    }
    // Only some key groups have a header, so it takes a pass of its own to tell all readers.
    DataStream<Long> frontiers =
        scan(new RowReader.Headers(), HEADER, "Read frontier")
            .map(header -> Header.fromBytes(header).frontier(), Types.LONG)
            .broadcast();
    return frontiers
        .connect(rows(factory, rowType))
        .transform("Unexpired rows", rowType, new UnexpiredOperator<>(table.name()));
  }

  public DataStream<R> readAt(long timestamp) throws IOException {
    if (table.isCounter()) {
      TypeInformation<Tuple2<K, V>> partType = Types.TUPLE(table.keyType(), table.valueType());
      return rows((key, value, deadline) -> Tuple2.of(key, value), partType)
          .map(part -> part.f0, partType)
          .transform("Totals", rowType, new TotalsOperator<>(table, factory))
          .setParallelism(1);
    }
    return rows(factory, rowType)
        .filter(row -> timestamp <= row.f1)
        .map(row -> row.f0, rowType)
        .name("Rows");
  }

  /** Returns each row with its deadline, which is the end of time if it has none. */
  private <T> DataStream<Tuple2<T, Long>> rows(
      RowFactory<K, V, T> factory, TypeInformation<T> rowType) throws IOException {
    var reader =
        new RowReader<>(
            table, TableCodec.settingsOf(env), env.getConfig().getSerializerConfig(), factory);
    TypeInformation<Tuple2<T, Long>> type = Types.TUPLE(rowType, Types.LONG);
    return scan(reader, Types.EITHER(type, HEADER), "Read table " + table.name())
        .flatMap(
            (found, out) -> {
              if (found.isLeft()) {
                out.collect(found.left());
              } else if (found.right().length > 0) {
                Header.fromBytes(found.right());
              }
            },
            type)
        .name("Check version");
  }

  private <T> DataStream<T> scan(
      KeyedStateReaderFunction<RowKey, T> reader, TypeInformation<T> type, String name)
      throws IOException {
    String path = stored.files().folder().toString();
    DataStream<T> found =
        SavepointReader.read(env, path, Backends.pick(env.getConfiguration(), stored))
            .readKeyedState(
                SavepointFiles.idOf(stored.name()), reader, ShardStates.keyType(), type);
    // When this source's task fails just after it opened a split, Flink may report a lost message
    // and not the cause. So whatever checks the rows runs in another task.
    return ((SingleOutputStreamOperator<T>) found).name(name).disableChaining();
  }
}
