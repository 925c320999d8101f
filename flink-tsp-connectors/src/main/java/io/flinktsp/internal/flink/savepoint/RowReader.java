package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.row.Expiring;
import io.flinktsp.internal.row.RowCache;
import io.flinktsp.internal.row.RowKey;
import io.flinktsp.internal.row.Rows;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.state.api.functions.KeyedStateReaderFunction;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;

/**
 * Gives a table's rows with their deadlines, in whichever layout they are stored. It also gives the
 * headers, so that the format's version can be checked.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class RowReader<K, V, R>
    extends KeyedStateReaderFunction<RowKey, Either<Tuple2<R, Long>, byte[]>> {
  private static final long serialVersionUID = 1L;

  private final Table<K, V> table;
  private final Settings settings;
  private final SerializerConfig config;
  private final TableReader.RowFactory<K, V, R> factory;

  private transient TableCodec<K, V> codec;
  private transient ValueState<byte[]> headers;
  private transient ValueState<Rows> blocks;
  private transient ValueState<Object> rows;

  RowReader(
      Table<K, V> table,
      Settings settings,
      SerializerConfig config,
      TableReader.RowFactory<K, V, R> factory) {
    this.table = table;
    this.settings = settings;
    this.config = config;
    this.factory = factory;
  }

  @Override
  public void open(OpenContext context) {
    codec = new TableCodec<>(table, settings, config);
    headers = getRuntimeContext().getState(ShardStates.header());
    blocks = getRuntimeContext().getState(codec.blocks());
    rows = getRuntimeContext().getState(codec.rows());
  }

  @Override
  public void readKey(RowKey key, Context context, Collector<Either<Tuple2<R, Long>, byte[]>> out)
      throws Exception {
    RowCache.Visitor emit =
        (found, stored) -> {
          out.collect(Either.Left(decode(found, stored)));
          return true;
        };
    byte[] header = headers.value();
    if (header != null) {
      out.collect(Either.Right(header));
    }
    Object row = rows.value();
    if (row != null) {
      codec.bound().visit(key, row, emit);
    }
    Rows block = blocks.value();
    for (int slot = 0; block != null && slot < block.size(); slot++) {
      codec.bound().visit(block.key(slot), requireNonNull(block.value(slot)), emit);
    }
  }

  private Tuple2<R, Long> decode(RowKey key, Object stored) {
    long deadline = stored instanceof Expiring row ? row.deadline() : Long.MAX_VALUE;
    return Tuple2.of(codec.decode(key, stored, factory), deadline);
  }

  /** Gives only the headers. */
  static final class Headers extends KeyedStateReaderFunction<RowKey, byte[]> {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("NullAway.Init") // Flink calls open() first.
    private transient ValueState<byte[]> headers;

    @Override
    public void open(OpenContext context) {
      headers = getRuntimeContext().getState(ShardStates.header());
    }

    @Override
    public void readKey(RowKey key, Context context, Collector<byte[]> out) throws IOException {
      out.collect(headers.value());
    }
  }
}
