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
class ReadAheadTest implements Intake.Host {
  private final Fixture fixture =
      new Fixture(
          new Configuration(),
          TransactionFunction.named("f", Long.class)
              .preProcess((n, keys) -> {})
              .procedure((n, tx) -> {}));
  private final Backlog backlog = new Backlog(fixture.serializers, fixture.store, Long.MAX_VALUE);
  private final List<String> calls = new ArrayList<>();

  @AutoClose private Shard shard;
  private ReadAhead intake;
  private boolean rowsHaveCome;

  @BeforeEach
  void open() throws Exception {
    shard = fixture.open(fixture.store, backlog);
    intake = new ReadAhead(shard, backlog, this);
  }

  @Test
  void takesInputWhileItWaitsAndThenGoesOnWatermarkByWatermark() throws Exception {
    send(1);
    send(2);
    assertThat(intake.tryFinish()).isFalse();
    assertThat(calls).isEmpty();

    rowsHaveCome = true;

    assertThat(intake.tryFinish()).isTrue();
    assertThat(calls).containsExactly("1 run at watermark 1", "2 run at watermark 2");
  }

  @Test
  void aBarrierWaitsForAllThatIsParked() throws Exception {
    send(1);
    send(2);

    intake.finish();

    assertThat(calls)
        .containsExactly("wait", "1 run at watermark 1", "wait", "2 run at watermark 2");
  }

  @Test
  void waitsOnceTooMuchIsParked() throws Exception {
    for (long timestamp = 1; timestamp <= 1_000; timestamp++) {
      send(timestamp);
    }

    assertThat(shard.tally().outcomes(0, Outcome.Status.COMMITTED)).isGreaterThan(870L);
  }

  @Override
  public void settle() throws Exception {
    if (!shard.isSettled()) {
      calls.add("wait");
      Fixture.settle(shard);
    }
  }

  @Override
  public boolean trySettle() throws Exception {
    if (rowsHaveCome) {
      Fixture.settle(shard);
    }
    return shard.isSettled();
  }

  @Override
  public void emitWatermark(long watermark) {
    calls.add(
        shard.tally().outcomes(0, Outcome.Status.COMMITTED) + " run at watermark " + watermark);
  }

  @Override
  public void emit(int input, Object record, long timestamp) {}

  @Override
  public void wake() {}

  private void send(long timestamp) throws Exception {
    Bundle bundle = new Bundle(0, 1, 0);
    bundle.add(timestamp, 0, timestamp);
    intake.accept(bundle.seal(new Arrival(0, timestamp, 0)));
    intake.advance(timestamp);
  }
}
