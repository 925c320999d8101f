package io.flinktsp.examples.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.examples.local.LocalFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A job fails once and restarts, then fails for good. A second job, with another number of shards,
 * goes on from its last checkpoint. All that they emit must be what the {@link PlainLoop} gives.
 */
class TpccITCase {
  private static final Parameters PARAMETERS = new Parameters(4, 100, 11, 20, 50);
  private static final int TRANSACTIONS = 4_000;
  private static final int RESTART_AT = 1_300;
  private static final int RESCALE_AT = 2_700;

  /** No multiple of ten, so that checkpoints part requests that share a timestamp. */
  private static final int STEPS_PER_CHECKPOINT = 333;

  private static final int STEPS_PER_WATERMARK = 197;

  // The jobs run in this JVM, and report through these.
  private static final Queue<Outcome<? extends Request, ? extends Answer>> OUTCOMES =
      new ConcurrentLinkedQueue<>();
  private static final Queue<Reading<Row>> READINGS = new ConcurrentLinkedQueue<>();
  private static final Set<Long> FAIL_AT = ConcurrentHashMap.newKeySet();

  @TempDir Path checkpoints;

  private final Database expectedRows = new Population(PARAMETERS).database();
  private final List<Answer> expected =
      LongStream.range(0, TRANSACTIONS)
          .mapToObj(new Terminals(PARAMETERS)::request)
          .map(new PlainLoop(expectedRows)::run)
          .toList();

  @Test
  void theRequestsReachTheRareCases() {
    assertThat(expected)
        .anyMatch(answer -> answer instanceof Answer.RolledBack)
        .anyMatch(
            answer ->
                answer instanceof Answer.NewOrder order
                    && order.lines().stream().anyMatch(Answer.Line::brand))
        .anyMatch(answer -> answer instanceof Answer.Payment payment && payment.data() != null)
        .anyMatch(answer -> answer instanceof Answer.OrderStatus status && status.carrier() == null)
        .anyMatch(answer -> answer instanceof Answer.OrderStatus status && status.carrier() != null)
        .anyMatch(
            answer ->
                answer instanceof Answer.Delivery delivery
                    && !delivery.skippedDistricts().isEmpty())
        .anyMatch(answer -> answer instanceof Answer.StockLevel level && level.lowStock() > 0);
  }

  @ParameterizedTest(name = "{0}, from {1} to {2} shards")
  @CsvSource({"hashmap, 1, 3", "rocksdb, 3, 2"})
  void matchesThePlainLoopThroughAFailureAndARescale(
      String backend, int shardsBefore, int shardsAfter) throws Exception {
    OUTCOMES.clear();
    READINGS.clear();
    FAIL_AT.addAll(List.of((long) RESTART_AT, (long) RESCALE_AT));

    assertThatThrownBy(
            () ->
                run(
                    backend,
                    shardsBefore,
                    Map.of(
                        "restart-strategy.type",
                        "fixed-delay",
                        "restart-strategy.fixed-delay.attempts",
                        "1",
                        "restart-strategy.fixed-delay.delay",
                        "0 s")))
        .hasRootCauseMessage("Planned failure at " + RESCALE_AT);
    assertThat(FAIL_AT).isEmpty();
    Set<Long> answered = checkOutcomes();

    run(
        backend,
        shardsAfter,
        Map.of(
            "restart-strategy.type",
            "none",
            "execution.state-recovery.path",
            lastCheckpoint().toUri().toString()));
    Set<Long> answeredAfter = checkOutcomes();
    assertThat(Collections.min(answeredAfter))
        .as("the first request after the rescale")
        .isGreaterThan(RESTART_AT);
    answered.addAll(answeredAfter);
    assertThat(answered).hasSize(TRANSACTIONS);
    checkRows();
  }

  /** Takes all outcomes, also those that a failure made the job repeat, and returns their ids. */
  private Set<Long> checkOutcomes() {
    List<Outcome<? extends Request, ? extends Answer>> outcomes = new ArrayList<>(OUTCOMES);
    OUTCOMES.clear();
    outcomes.sort(Comparator.comparingLong(outcome -> outcome.event().id()));
    Set<Long> ids = new HashSet<>();
    for (var outcome : outcomes) {
      long id = outcome.event().id();
      Answer answer =
          outcome.status() == Outcome.Status.REJECTED
              ? new Answer.RolledBack(outcome.reason())
              : outcome.result();
      assertThat(answer)
          .as("%s for %s", outcome, outcome.event())
          .isEqualTo(expected.get((int) id));
      ids.add(id);
    }
    return ids;
  }

  private void checkRows() {
    Database actual = new Database();
    READINGS.forEach(reading -> Dump.add(reading, actual));
    int rows = 0;
    for (Mirror<?, ?> mirror : Mirror.ALL) {
      Map<?, ?> found = mirror.map().apply(actual);
      Map<?, ?> wanted = mirror.map().apply(expectedRows);
      wanted.forEach(
          (key, value) ->
              assertThat(found.get(key))
                  .as("%s in %s", key, mirror.table().name())
                  .isEqualTo(value));
      rows += wanted.size();
    }
    assertThat(READINGS.stream().filter(reading -> reading.kind() == Reading.Kind.ROW).count())
        .as("rows in all tables")
        .isEqualTo(rows);
    assertThat(Consistency.check(actual, PARAMETERS)).allMatch(Consistency.Verdict::holds);
  }

  private void run(String backend, int shards, Map<String, String> recovery) throws Exception {
    StreamExecutionEnvironment env =
        LocalFlink.environment(
            Map.of(
                "parallelism.default", "1",
                "state.backend.type", backend,
                "execution.checkpointing.interval", "50 ms",
                "execution.checkpointing.dir", checkpoints.toUri().toString(),
                "execution.checkpointing.externalized-checkpoint-retention",
                    "RETAIN_ON_CANCELLATION",
                "tsp.shards", String.valueOf(shards),
                "tsp.cache.rows", "500",
                "tsp.refuse-kryo", "true"),
            recovery);
    TpccJob job = new TpccJob(PARAMETERS, TRANSACTIONS);
    // The source waits for checkpoints, so each failure has a recent one, however fast the job is.
    DataGeneratorSource<Long> source =
        new DataGeneratorSource<>(
            step -> step,
            job.steps(),
            RateLimiterStrategy.perCheckpoint(STEPS_PER_CHECKPOINT),
            Types.LONG);
    ConsistentRead<Row> dump = Dump.of(Tables.all());
    TransactionalOperator operator =
        job.build(
            env.fromSource(source, WatermarkStrategy.noWatermarks(), "steps").uid("steps"),
            STEPS_PER_WATERMARK,
            dump);
    for (var function : TpccJob.FUNCTIONS) {
      operator
          .outcomes(function)
          .map(TpccITCase::record, Types.BOOLEAN)
          .sinkTo(new DiscardingSink<>());
    }
    operator
        .readings(dump)
        .map(reading -> READINGS.add(reading), Types.BOOLEAN)
        .sinkTo(new DiscardingSink<>());
    env.execute("tpcc");
  }

  private static boolean record(Outcome<? extends Request, ? extends Answer> outcome) {
    if (FAIL_AT.remove(outcome.event().id())) {
      throw new IllegalStateException("Planned failure at " + outcome.event().id());
    }
    return OUTCOMES.add(outcome);
  }

  private Path lastCheckpoint() throws IOException {
    try (Stream<Path> files = Files.walk(checkpoints)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .map(Path::getParent)
          .max(
              Comparator.comparingLong(
                  folder ->
                      Long.parseLong(folder.getFileName().toString().substring("chk-".length()))))
          .orElseThrow();
    }
  }
}
