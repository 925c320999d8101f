package io.flinktsp.internal.flink.savepoint;

import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.InputSelectable;
import org.apache.flink.streaming.api.operators.InputSelection;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Takes all stored frontiers, and only then the rows, of which it passes those that still exist.
 */
final class UnexpiredOperator<R> extends AbstractStreamOperator<R>
    implements TwoInputStreamOperator<Long, Tuple2<R, Long>, R>,
        InputSelectable,
        BoundedMultiInput {
  private static final long serialVersionUID = 1L;

  private final String table;
  private long frontier = Long.MIN_VALUE;
  private boolean knowsFrontier;

  UnexpiredOperator(String table) {
    this.table = table;
  }

  @Override
  public InputSelection nextSelection() {
    return knowsFrontier ? InputSelection.SECOND : InputSelection.FIRST;
  }

  @Override
  public void processElement1(StreamRecord<Long> stored) {
    frontier = Math.max(frontier, stored.getValue());
    if (frontier == Long.MAX_VALUE) {
      throw new IllegalStateException(
          ("The savepoint is at the end of time, where all rows of table '%s' have expired. That is"
                  + " where --drain leaves a job. Pass read() the timestamp to judge expiry at.")
              .formatted(table));
    }
  }

  @Override
  public void processElement2(StreamRecord<Tuple2<R, Long>> row) {
    if (frontier <= row.getValue().f1) {
      output.collect(row.replace(row.getValue().f0));
    }
  }

  @Override
  public void endInput(int input) {
    knowsFrontier = true;
  }
}
