package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever is slow holds the source back, so only a bounded number of events are under way. */
class BackPressureITCase {
  private static final int EVENTS = 8_000;
  private static final String CONTENT = "x".repeat(8 * 1024);
  private static final int EVENTS_PER_WATERMARK = 50;

  /** Flink's buffers on the way hold a few hundred such events. */
  private static final int MOST_UNDER_WAY = 1_000;

  private static final Table<Long, Long> COUNTS =
      Table.of("counts", Types.LONG, Types.LONG).withDefault(0L);

  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 1);

  enum Slow {
    SINK,
    SHARD
  }

  public record Parcel(long number, String content) {}

  @ParameterizedTest
  @EnumSource
  void theSourceIsHeldBack(Slow slow) throws Exception {
    Shared<AtomicLong> arrived = new Shared<>(new AtomicLong());
    Shared<AtomicLong> mostUnderWay = new Shared<>(new AtomicLong());
    StreamExecutionEnvironment env =
        CLUSTER.environment(Programs.shards(2).set(TspOptions.WORKERS, 1));
    DataStream<Parcel> parcels =
        env.fromSequence(1, EVENTS)
            .map(
                number -> {
                  mostUnderWay.get().accumulateAndGet(number - arrived.get().get(), Math::max);
                  return new Parcel(number, CONTENT);
                })
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Parcel>forGenerator(context -> new EveryFewEvents())
                    .withTimestampAssigner((parcel, previous) -> parcel.number()));
    TransactionFunction<Parcel, Outcome<Parcel, Void>> count = count(slow);
    TransactionalOperator.builder("parcels")
        .tables(COUNTS)
        .input(parcels, count)
        .build()
        .outcomes(count)
        .filter(
            outcome -> {
              dawdleIf(slow == Slow.SINK);
              arrived.get().addAndGet(outcome.isCommitted() ? 1 : 0);
              return false;
            })
        .sinkTo(new DiscardingSink<>());

    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }
    assertThat(arrived.get()).hasValue(EVENTS);
    assertThat(mostUnderWay.get()).hasValueLessThan(MOST_UNDER_WAY);
  }

  private static TransactionFunction<Parcel, Outcome<Parcel, Void>> count(Slow slow) {
    return TransactionFunction.named("count", Parcel.class)
        .preProcess((p, keys) -> keys.write(COUNTS, p.number()).read(COUNTS, p.number() / 2))
        .procedure(
            (p, tx) -> {
              dawdleIf(slow == Slow.SHARD && Thread.currentThread().getName().contains("(1/2)"));
              tx.put(COUNTS, p.number(), tx.get(COUNTS, p.number() / 2) + 1);
            });
  }

  private static void dawdleIf(boolean slow) {
    if (slow) {
      LockSupport.parkNanos(300_000);
    }
  }

  private static final class EveryFewEvents implements WatermarkGenerator<Parcel> {
    @Override
    public void onEvent(Parcel parcel, long timestamp, WatermarkOutput output) {
      if (timestamp % EVENTS_PER_WATERMARK == 0) {
        output.emitWatermark(new Watermark(timestamp));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
