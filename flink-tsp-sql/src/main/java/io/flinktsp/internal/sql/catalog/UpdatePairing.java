package io.flinktsp.internal.sql.catalog;

import io.flinktsp.internal.sql.row.RowDataConverter;
import io.flinktsp.internal.sql.row.SqlRow;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Makes one event of each change in a changelog, and so of both rows of an update.
 *
 * <p>It is chained to whatever has made those, so nothing comes between them and it needs no state.
 * A first row that is followed by anything else has lost its second to a filter, and is a deletion.
 */
final class UpdatePairing extends AbstractStreamOperator<SqlRow>
    implements OneInputStreamOperator<RowData, SqlRow>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final RowDataConverter converter;
  private transient @Nullable StreamRecord<Row> before;

  UpdatePairing(RowDataConverter converter) {
    this.converter = converter;
  }

  @Override
  public void processElement(StreamRecord<RowData> record) {
    RowKind kind = record.getValue().getRowKind();
    StreamRecord<Row> row = stamped(Row.of(converter.read(record.getValue())), record);
    if (kind == RowKind.UPDATE_AFTER && before != null) {
      output.collect(stamped(eventOf("UPDATE", before.getValue(), row.getValue()), row));
      before = null;
      return;
    }
    flush();
    if (kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER) {
      output.collect(stamped(eventOf("INSERT", null, row.getValue()), row));
    } else {
      before = row;
      if (kind == RowKind.DELETE) {
        flush();
      }
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    flush();
    super.processWatermark(watermark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    flush();
  }

  @Override
  public void endInput() {
    flush();
  }

  private void flush() {
    if (before != null) {
      output.collect(stamped(eventOf("DELETE", before.getValue(), null), before));
      before = null;
    }
  }

  private static <T> StreamRecord<T> stamped(T value, StreamRecord<?> like) {
    return like.hasTimestamp()
        ? new StreamRecord<>(value, like.getTimestamp())
        : new StreamRecord<>(value);
  }

  private static SqlRow eventOf(String operation, @Nullable Row before, @Nullable Row after) {
    return new SqlRow(new @Nullable Object[] {operation, before, after});
  }
}
