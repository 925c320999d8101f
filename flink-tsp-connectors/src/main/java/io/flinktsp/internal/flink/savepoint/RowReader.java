package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.flink.TableStates;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.Expiring;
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
 * headers, so that the format's version can be checked, and an empty one for a key that has
 * nothing.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class RowReader<K, V, R>
    extends KeyedStateReaderFunction<RowKey, Either<Tuple2<R, Long>, byte[]>> {
  private static final long serialVersionUID = 1L;

  private static final byte[] NO_HEADER = {};

  private final Table<K, V> table;
  private final Settings settings;
  private final SerializerConfig config;
  private final TableReader.RowFactory<K, V, R> factory;

  private transient TableCodec<K, V> codec;
  private transient ValueState<byte[]> headers;
  private transient TableStates states;
  private transient long rows;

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
  public void open(OpenContext context) throws Exception {
    codec = new TableCodec<>(table, settings, config);
    headers = getRuntimeContext().getState(ShardStates.header());
    states = codec.statesIn(getRuntimeContext()::getState);
  }

  @Override
  public void readKey(RowKey key, Context context, Collector<Either<Tuple2<R, Long>, byte[]>> out)
      throws Exception {
    long before = rows;
    for (TableStates.Part part : states.parts()) {
      Object held = part.state().value();
      if (held != null) {
        part.reader()
            .read(
                key,
                held,
                (found, stored) -> {
                  rows++;
                  out.collect(Either.Left(decode(found, stored)));
                });
      }
    }
    byte[] header = headers.value();
    // Flink fails on a key that gives no record, as a page that is no leaf would.
    if (header != null || rows == before) {
      out.collect(Either.Right(header != null ? header : NO_HEADER));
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
