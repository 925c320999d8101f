package io.flinktsp.internal.sql.catalog;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.transformations.LegacySinkTransformation;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;

/**
 * A sink that hands its rows on as a stream.
 *
 * @param consumer returns the last step that has to be in the job for their sake
 */
record StreamTableSink(
    UnaryOperator<ChangelogMode> mode, Function<DataStream<RowData>, Transformation<?>> consumer)
    implements DynamicTableSink {
  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return mode.apply(requested);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
    return (DataStreamSinkProvider) (provider, rows) -> new Root<>(consumer.apply(rows));
  }

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return TspCatalog.TYPE;
  }

  /**
   * The planner keeps only what leads to a sink. This one stands for a step, and adds none itself.
   */
  private static final class Root<T> extends DataStreamSink<T> {
    private final Transformation<T> last;

    Root(Transformation<T> last) {
      super(
          new LegacySinkTransformation<>(
              last, "", SimpleOperatorFactory.of(new StreamMap<T, Object>(same -> same)), 1));
      this.last = last;
    }

    @Override
    public Transformation<T> getTransformation() {
      return last;
    }
  }
}
