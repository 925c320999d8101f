package io.flinktsp.internal.sql.catalog;

import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.data.RowData;

/** A source whose rows come from a stream. */
record StreamTableSource(
    Supplier<ChangelogMode> mode,
    boolean isBounded,
    Function<StreamExecutionEnvironment, DataStream<RowData>> producer)
    implements ScanTableSource, SupportsSourceWatermark {
  @Override
  public ChangelogMode getChangelogMode() {
    return mode.get();
  }

  @Override
  public void applySourceWatermark() {
    // The operator's own watermarks pass through.
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment env) {
        return producer.apply(env);
      }

      @Override
      public boolean isBounded() {
        return isBounded;
      }
    };
  }

  @Override
  public DynamicTableSource copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return TspCatalog.TYPE;
  }
}
