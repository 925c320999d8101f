package io.flinktsp.internal.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.Bank;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.time.Board;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.View;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.junit.jupiter.api.Test;

class MonitorTest {
  private static final Report ENDED = new Report.OfRouter(0, 0, 1, false, 50);

  private final Definition definition =
      new Definition(
          "bank",
          List.of(Bank.ACCOUNTS),
          List.of(Bank.DEPOSIT),
          Settings.of(new Configuration(), new Configuration()));
  private final Board board = new Board();
  private int callsToLose;

  @Test
  void theLastReportIsRepeatedUntilItArrives() throws Exception {
    callsToLose = 2;

    new Monitor(definition, new LossyManager(), List.of(), 1).postNow(ENDED);

    assertThat(board.view()).returns(false, View::anyActive).returns(50L, View::leadWatermark);
  }

  @Test
  void cancellingEndsTheRepeats() {
    assertThatThrownBy(
            () ->
                Monitor.insist(
                    definition,
                    () -> {
                      throw new IOException(new InterruptedException());
                    }))
        .isInstanceOf(InterruptedException.class);
  }

  @Test
  void hundredsOfRoutersShareTheJobManagersBudget() throws Exception {
    for (int router = 1; router < 500; router++) {
      board.post(new Report.OfRouter(1, router, 500, true, 0));
    }
    Monitor monitor = new Monitor(definition, new LossyManager(), List.of(), 1);

    monitor.postNow(ENDED);

    assertThat(Duration.ofNanos(monitor.view().leastPauseNanos()))
        .isEqualTo(Duration.ofMillis(500));
  }

  private final class LossyManager implements GlobalAggregateManager {
    @Override
    @SuppressWarnings("unchecked") // Only the board is called.
    public <IN, ACC, OUT> OUT updateGlobalAggregate(
        String name, Object report, AggregateFunction<IN, ACC, OUT> function) throws IOException {
      if (callsToLose-- > 0) {
        throw new IOException("Lost");
      }
      return function.getResult(function.add((IN) report, (ACC) board));
    }
  }
}
