package io.flinktsp.internal.flink;

import io.flinktsp.internal.time.Board;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.View;
import java.io.IOException;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;

/**
 * Keeps an operator's {@link Board} in the JobManager, as one of Flink's global aggregates. Unlike
 * a coordinator's events, these calls take no part in checkpoints, and one that is lost fails no
 * task. Reports and views travel as arrays, because Flink's RPC cannot load the job's classes.
 */
final class BoardAggregate implements AggregateFunction<long[], Board, long[]> {
  private static final long serialVersionUID = 1L;

  /** Posts a report and returns the view. Blocks for a round trip. */
  static View exchange(GlobalAggregateManager manager, String operator, Report report)
      throws IOException {
    long[] view =
        manager.updateGlobalAggregate(nameOf(operator), pack(report), new BoardAggregate());
    return new View(
        (int) view[0],
        view[1],
        view[2],
        view[3],
        view[4] != 0,
        view[5],
        view[6] != 0,
        (int) view[7]);
  }

  /** Blocks for a round trip. */
  static void forgetShards(GlobalAggregateManager manager, String operator) throws IOException {
    var unused = manager.updateGlobalAggregate(nameOf(operator), new long[0], new BoardAggregate());
  }

  @Override
  public Board createAccumulator() {
    return new Board();
  }

  @Override
  public Board add(long[] report, Board board) {
    if (report.length == 0) {
      board.forgetShards();
      return board;
    }
    int group = (int) report[0];
    int subtask = (int) report[1];
    int parallelism = (int) report[2];
    board.post(
        group == Board.SHARDS
            ? new Report.OfShard(subtask, parallelism, report[3], report[4], report[5])
            : new Report.OfRouter(group, subtask, parallelism, report[3] != 0, report[4]));
    return board;
  }

  @Override
  public long[] getResult(Board board) {
    View view = board.view();
    return new long[] {
      view.slowestInput(),
      view.leadWatermark(),
      view.highestRestored(),
      view.horizon(),
      view.allShardsReported() ? 1 : 0,
      view.transactionNanos(),
      view.urgent() ? 1 : 0,
      view.reporters()
    };
  }

  @Override
  public Board merge(Board first, Board second) {
    throw new UnsupportedOperationException("Global aggregates are never merged");
  }

  private static String nameOf(String operator) {
    return "tsp/" + operator;
  }

  private static long[] pack(Report report) {
    long[] packed = {report.group(), report.subtask(), report.parallelism(), 0, 0, 0};
    if (report instanceof Report.OfShard shard) {
      packed[3] = shard.horizon();
      packed[4] = shard.highestRestored();
      packed[5] = shard.transactionNanos();
    } else if (report instanceof Report.OfRouter router) {
      packed[3] = router.active() ? 1 : 0;
      packed[4] = router.watermark();
    }
    return packed;
  }
}
