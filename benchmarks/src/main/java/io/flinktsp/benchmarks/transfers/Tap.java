package io.flinktsp.benchmarks.transfers;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.Factory;
import org.jspecify.annotations.Nullable;

/** A catalog that hands out the stream of what a statement set inserts into its table. */
final class Tap extends GenericInMemoryCatalog
    implements DynamicTableSinkFactory, DynamicTableSink {
  private @Nullable Transformation<RowData> rows;

  Tap() {
    super("tap");
  }

  /** Returns the rows, once the statement set has been planned. */
  Transformation<RowData> rows() {
    return requireNonNull(rows);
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
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    return this;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.insertOnly();
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
    return (DataStreamSinkProvider)
        (provider, stream) -> {
          rows = stream.getTransformation();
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
