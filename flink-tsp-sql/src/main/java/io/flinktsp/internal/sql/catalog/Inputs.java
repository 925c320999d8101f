package io.flinktsp.internal.sql.catalog;

import io.flinktsp.internal.sql.plan.TableOptions;
import io.flinktsp.internal.sql.row.RowDataConverter;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.row.SqlRowType;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataTypeQueryable;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Makes the events of a transaction from the rows that are inserted into it. */
final class Inputs {
  private final TableOptions options;
  private final List<SqlColumn> columns;
  private final DataStream<RowData> rows;

  Inputs(TableOptions options, List<SqlColumn> columns, DataStream<RowData> rows) {
    this.options = options;
    this.columns = columns;
    this.rows = rows;
  }

  static ChangelogMode changelogMode(TableOptions options, ChangelogMode offered) {
    if (options.isOn(TableOptions.CHANGELOG)) {
      return ChangelogMode.all();
    }
    if (!offered.containsOnly(RowKind.INSERT)) {
      throw options.refusal(
          "is fed updates or deletions. Give it the option 'changelog' = 'true', and use :op, :before and :after in its body.");
    }
    return ChangelogMode.insertOnly();
  }

  /**
   * Returns the name of the column that is fed a time attribute, from which Flink stamps the rows.
   */
  @Nullable String timeColumn(boolean isNeeded) {
    List<LogicalType> fed =
        ((DataTypeQueryable) rows.getType()).getDataType().getLogicalType().getChildren();
    for (int at = 0; at < fed.size(); at++) {
      if (LogicalTypeChecks.canBeTimeAttributeType(fed.get(at))
          && LogicalTypeChecks.isRowtimeAttribute(fed.get(at))) {
        return columns.get(at).name();
      }
    }
    if (isNeeded) {
      throw options.refusal(
          "is fed no time attribute, so its events have no place in the order. Select the source's column that has a WATERMARK,"
              + " and CAST each column whose type differs from its parameter's: Flink drops the attribute if it has to convert any."
              + " Or give the catalog the option 'order' = 'arrival'.");
    }
    return null;
  }

  Transformation<SqlRow> events(SqlRowType type, Configuration settings) {
    RowDataConverter converter = new RowDataConverter(columns);
    SingleOutputStreamOperator<SqlRow> events;
    if (options.isOn(TableOptions.CHANGELOG)) {
      if (!settings.get(PipelineOptions.OPERATOR_CHAINING)
          || mayPartUpdates(rows.getTransformation())) {
        throw options.refusal(
            "could get the two rows of an update apart, since they pass a union, a shuffle or an operator that is not chained."
                + " Feed each changelog to a transaction of its own, at the parallelism of its source.");
      }
      events = rows.transform("pair updates", type, new UpdatePairing(converter));
      ((PhysicalTransformation<?>) events.getTransformation())
          .setChainingStrategy(ChainingStrategy.ALWAYS);
    } else {
      events = rows.map(row -> new SqlRow(converter.read(row)), type).name("to events");
    }
    events
        .getTransformation()
        .setParallelism(rows.getParallelism(), rows.getTransformation().isParallelismConfigured());
    return events.getTransformation();
  }

  /** A source, or an operator with keyed state, emits the two rows of an update in one go. */
  private static boolean mayPartUpdates(Transformation<?> step) {
    if (step instanceof UnionTransformation || step instanceof PartitionTransformation) {
      return true;
    }
    if (!(step instanceof OneInputTransformation<?, ?> operator)
        || operator.getStateKeyType() != null) {
      return false;
    }
    Transformation<?> input = step.getInputs().get(0);
    return input.getParallelism() != step.getParallelism() || mayPartUpdates(input);
  }
}
