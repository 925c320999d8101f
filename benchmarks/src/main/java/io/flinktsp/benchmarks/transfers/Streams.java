package io.flinktsp.benchmarks.transfers;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.jspecify.annotations.Nullable;

/**
 * A catalog that stands for a connector: its tables are read from one stream, and written to
 * another.
 */
final class Streams extends GenericInMemoryCatalog
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private final DataStream<RowData> read;
  private @Nullable Transformation<RowData> written;

  Streams(String name, DataStream<RowData> read) {
    super(name);
    this.read = read;
  }

  /** Returns what a statement set inserts, once that has been planned. */
  DataStream<RowData> written() {
    return new DataStream<>(read.getExecutionEnvironment(), requireNonNull(written));
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(this);
  }

  @Override
  public String factoryIdentifier() {
    return getName();
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    return new Reading();
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    return new Writing();
  }

  private final class Reading implements ScanTableSource, SupportsSourceWatermark {
    @Override
    public void applySourceWatermark() {
      // The stream has its watermarks.
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return new DataStreamScanProvider() {
        @Override
        public DataStream<RowData> produceDataStream(
            ProviderContext provider, StreamExecutionEnvironment env) {
          return read;
        }

        @Override
        public boolean isBounded() {
          return false;
        }
      };
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return getName();
    }
  }

  private final class Writing implements DynamicTableSink {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return ChangelogMode.insertOnly();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return (DataStreamSinkProvider)
          (provider, stream) -> {
            written = stream.getTransformation();
            return stream.sinkTo(new DiscardingSink<>());
          };
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return getName();
    }
  }
}
