package io.flinktsp.internal.sql.catalog;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** The outcomes of a transaction. Only the columns that a query uses are converted. */
final class OutcomesSource implements ScanTableSource, SupportsProjectionPushDown {
  private final Producer producer;
  private RowType type;
  private int[] columns;

  interface Producer {
    /** Returns rows of the given columns of the table. */
    DataStream<RowData> rows(int[] columns, RowType type, StreamExecutionEnvironment env);
  }

  OutcomesSource(RowType type, Producer producer) {
    this.producer = producer;
    this.type = type;
    columns = IntStream.range(0, type.getFieldCount()).toArray();
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] paths, DataType projected) {
    columns = Arrays.stream(paths).mapToInt(path -> path[0]).toArray();
    type = (RowType) projected.getLogicalType();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return new StreamTableSource(
            this::getChangelogMode,
            /* isBounded= */ false,
            env -> producer.rows(columns, type, env))
        .getScanRuntimeProvider(context);
  }

  @Override
  public DynamicTableSource copy() {
    OutcomesSource copy = new OutcomesSource(type, producer);
    copy.columns = columns;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return TspCatalog.TYPE;
  }
}
