package io.flinktsp.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Equal keys are one group, also when their type has changed since the savepoint. */
public class WindowKeysITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 2);

  private static final Windows WINDOWS = Windows.tumbling(Duration.ofSeconds(1));
  private static final int KEYS = 40;

  /** Lets the constructor of a key fail a store while it restores. */
  private static volatile Stage restoring;

  @AutoClose private final Stage stage = new Stage();

  public record Pass(String holder, BigInteger serial, UUID gate, LocalDate day) {}

  public enum Side {
    BUY,
    SELL
  }

  public record Order(Side side, long desk) {}

  public enum LaterSide {
    LEND,
    SELL,
    BUY
  }

  public record LaterOrder(long desk, LaterSide side) {
    public LaterOrder {
      if (restoring != null) {
        restoring.pass(Stage.Place.STATE_ACCESS);
      }
    }
  }

  public enum OneSide {
    BUY
  }

  public record OneSidedOrder(OneSide side, long desk) {}

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void equalKeysAreOneGroupAndOneRow(boolean forceKryo) throws Exception {
    Table<Pass, Long> uses = Table.of("uses", Pass.class, Long.class).withDefault(0L);
    var use =
        TransactionFunction.named("use", Long.class)
            .preProcess((n, keys) -> keys.write(uses, pass(n)))
            .procedure(
                Types.LONG,
                (n, tx) -> {
                  tx.put(uses, pass(n), tx.get(uses, pass(n)) + 1);
                  return tx.get(uses, pass(n));
                });
    var env =
        environment(
            Setup.on(Backend.HEAP).parallelism(2).set(PipelineOptions.FORCE_KRYO, forceKryo));
    DataStream<Long> events = stage.source(env, 0, Types.LONG);
    var gates = TransactionalOperator.builder("gates").tables(uses).input(events, use).build();
    stage.sink("uses", gates.outcomes(use).map(outcome -> outcome.result(), Types.LONG));
    stage.sink(
        "sums",
        WINDOWS
            .byKey(events, WindowKeysITCase::pass)
            .sum("sum", n -> 1)
            .results()
            .map(sum -> sum.key().equals(pass(0)) + " " + sum.value(), Types.STRING));
    stage.play(new Cue.Send(0, 0L, 1), new Cue.Send(0, 1L, 2));
    stage.end();
    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }

    assertThat(stage.<Long>values("uses")).containsExactlyInAnyOrder(1L, 2L);
    assertThat(stage.<String>values("sums")).containsExactly("true 2");
  }

  @Test
  void reorderedConstantsAndFieldsGoOnThoughAStoreFailsInTheRestore() throws Exception {
    String savepoint = savepointOfOrders();
    stage.play(orders(7));
    stage.end();
    restoring = stage;
    stage.arm(Stage.Place.STATE_ACCESS, KEYS / 2);
    Setup setup = Setup.on(Backend.ROCKSDB).parallelism(3).restarts(1).from(savepoint);

    try (Job job =
        submit(
            setup,
            LaterOrder.class,
            n -> new LaterOrder(n / 2, n % 2 == 0 ? LaterSide.BUY : LaterSide.SELL))) {
      job.awaitSuccess();
    } finally {
      restoring = null;
    }

    assertThat(stage.isArmed()).isFalse();
    assertThat(stage.<Long>values("sums"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, KEYS).mapToObj(n -> 2L * n).toList());
  }

  @Test
  void aLostConstantIsRefusedWithTheWayOn() throws Exception {
    Setup setup = Setup.on(Backend.HEAP).parallelism(2).from(savepointOfOrders());

    try (Job job = submit(setup, OneSidedOrder.class, n -> new OneSidedOrder(OneSide.BUY, n))) {
      assertThat(job.awaitFailure()).contains("The state of 'sum'", "SELL", "Undo the change");
    }
  }

  private String savepointOfOrders() throws Exception {
    stage.play(orders(3));
    try (Job job =
        submit(
            Setup.on(Backend.HEAP).parallelism(2),
            Order.class,
            n -> new Order(n % 2 == 0 ? Side.BUY : Side.SELL, n / 2))) {
      job.await("all orders", () -> stage.isRead(1));
      return job.stopWithSavepoint();
    }
  }

  private <K> Job submit(Setup setup, Class<K> type, KeySelector<Long, K> key) throws Exception {
    StreamExecutionEnvironment env = environment(setup);
    stage.sink(
        "sums",
        WINDOWS
            .byKey(stage.source(env, 0, Types.LONG), key, TypeInformation.of(type))
            .sum("sum", n -> n)
            .results()
            .map(Windowed::value, Types.LONG));
    return CLUSTER.submit(env);
  }

  private static StreamExecutionEnvironment environment(Setup setup) {
    return CLUSTER.environment(setup.set(PipelineOptions.MAX_PARALLELISM, 8));
  }

  private static List<Cue.Send> orders(long timestamp) {
    return IntStream.range(0, KEYS).mapToObj(n -> new Cue.Send(0, (long) n, timestamp)).toList();
  }

  /** All passes are equal, but only some share the JDK's constant. */
  private static Pass pass(long n) {
    BigInteger serial = n == 0 ? BigInteger.TEN : new BigInteger("10");
    return new Pass("ann", serial, new UUID(1, 2), LocalDate.EPOCH);
  }
}
