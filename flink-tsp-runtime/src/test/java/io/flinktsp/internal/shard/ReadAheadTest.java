package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test decides when the rows that the shard waits for have come. */
class ReadAheadTest implements ShardHost {
  private final Fixture fixture =
      new Fixture(
          new Configuration(),
          TransactionFunction.named("f", Long.class)
              .preProcess((n, keys) -> {})
              .procedure((n, tx) -> {}));
  private final Backlog backlog = new Backlog(fixture.serializers, fixture.store, Long.MAX_VALUE);
  private final List<String> calls = new ArrayList<>();

  private final ShardStatistics statistics = new ShardStatistics(1);

  @AutoClose private Shard shard;
  private ReadAhead intake;
  private boolean rowsHaveCome;

  @BeforeEach
  void open() throws Exception {
    shard = fixture.open(fixture.store, backlog);
    InputQueue queue =
        new InputQueue(shard, backlog, () -> rowsHaveCome && shard.step(), () -> 0, this);
    intake = new ReadAhead(queue, backlog, statistics, Long.MAX_VALUE);
    intake.step();
  }

  @Test
  void takesInputWhileItWaitsAndThenGoesOnWatermarkByWatermark() throws Exception {
    send(1);
    send(2);
    assertThat(tryFinish()).isFalse();
    assertThat(intake.wantsInput()).isTrue();
    assertThat(calls).isEmpty();

    rowsHaveCome = true;

    assertThat(tryFinish()).isTrue();
    assertThat(calls).containsExactly("1 run at watermark 1", "2 run at watermark 2");
  }

  @Test
  void wantsNoMoreOnceTooManyRecordsAreParked() throws Exception {
    assertThat(sendWhileWanted()).isEqualTo(130);

    rowsHaveCome = true;

    assertThat(tryFinish()).isTrue();
    assertThat(calls).hasSize(130).endsWith("130 run at watermark 130");
  }

  @Test
  void wantsNoMoreOnceTooMuchWorkIsParked() throws Exception {
    statistics.countWave(1, 8_000_000);

    assertThat(sendWhileWanted()).isEqualTo(4);
  }

  @Override
  public void emitWatermark(long watermark) {
    calls.add(
        shard.statistics().outcomes(0, Outcome.Status.COMMITTED)
            + " run at watermark "
            + watermark);
  }

  @Override
  public void emit(int input, Object record, long timestamp) {}

  private long sendWhileWanted() throws Exception {
    long sent = 0;
    while (intake.wantsInput()) {
      send(++sent);
      tryFinish();
    }
    return sent;
  }

  private boolean tryFinish() throws Exception {
    boolean worked = true;
    while (worked) {
      worked = intake.step();
    }
    return intake.isIdle();
  }

  private void send(long timestamp) throws Exception {
    Bundle bundle = new Bundle(0, 1, 0);
    bundle.add(timestamp, 0, timestamp);
    intake.accept(bundle.seal(new Arrival(0, timestamp, 0)));
    intake.advance(timestamp);
  }
}
