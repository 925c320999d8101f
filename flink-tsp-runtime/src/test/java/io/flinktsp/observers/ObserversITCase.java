package io.flinktsp.observers;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.TRANSFER;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.Bank;
import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Change;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Census;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Input;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.ObservedScript;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Change streams and reads, of tables with and without partitions, across shards, failures and
 * rescaling.
 */
class ObserversITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 2);

  @ParameterizedTest(name = "seed {0}: {1} shards on {2}, then {3} on {4}, unaligned {5}")
  @CsvSource({
    "1, 3, HEAP, 2, ROCKSDB, false",
    "2, 2, ROCKSDB, 4, ROCKSDB, true",
    "3, 1, HEAP, 3, HEAP, false"
  })
  void streamsAndAnswersAreThoseOfASerialRun(
      long seed,
      int shards,
      Setup.Backend backend,
      int laterShards,
      Setup.Backend laterBackend,
      boolean unaligned)
      throws Exception {
    ObservedScript script =
        ObservedScript.of(
            new Generator(seed)
                .inputs(Input.DECLARING)
                .programs(1200)
                .watermarkSpacing(20)
                .latePercent(2),
            new SplittableRandom(seed));
    List<Cue> cues = script.cues();
    int quarter = cues.size() / 4;

    try (Stage stage = new Stage()) {
      String savepoint;
      try (Job job = start(script, setup(backend, shards).unaligned(unaligned), stage)) {
        playThroughAFailure(job, stage, cues.subList(0, 2 * quarter), ObservedScript.REQUESTS + 1);
        savepoint = job.stopWithSavepoint();
      }
      assertThat(answered(stage))
          .as("some request is pending")
          .isLessThan(requestsIn(cues.subList(0, 2 * quarter)));
      try (Job job =
          start(
              script,
              setup(laterBackend, laterShards).unaligned(unaligned).from(savepoint),
              stage)) {
        playThroughAFailure(
            job, stage, cues.subList(2 * quarter, cues.size()), ObservedScript.REQUESTS + 1);
        stage.end();
        job.awaitSuccess();
      }

      script.check(
          Stream.of("verdicts 0", "verdicts 1")
              .flatMap(sink -> stage.<Verdict>values(sink).stream())
              .toList(),
          table -> stage.values("changes " + table),
          stage.values("scans"),
          stage.values("folds"));
    }
  }

  @Test
  void theTotalThatAConsumerSumsNeverDipsAtABoundary() throws Exception {
    SplittableRandom random = new SplittableRandom(5);
    List<Cue> cues = new ArrayList<>();
    for (int account = 0; account < 20; account++) {
      cues.add(new Cue.Send(0, new Bank.Deposit("#" + account, 100), 0));
    }
    for (int now = 1; now < 3000; now++) {
      Bank.Transfer transfer =
          new Bank.Transfer(
              "#" + random.nextInt(20), "#" + random.nextInt(20), random.nextInt(1, 50));
      cues.add(new Cue.Send(1, transfer, now + random.nextInt(30)));
      if (now % 40 == 0) {
        cues.add(new Cue.Watermark(now));
      }
    }

    try (Stage stage = new Stage()) {
      StreamExecutionEnvironment env = CLUSTER.environment(setup(Setup.Backend.HEAP, 4));
      TransactionalOperator bank =
          TransactionalOperator.builder("bank")
              .tables(ACCOUNTS)
              .input(stage.source(env, 0, Bank.DEPOSIT.eventType()), Bank.DEPOSIT)
              .input(stage.source(env, 1, TRANSFER.eventType()), TRANSFER)
              .changes(ACCOUNTS)
              .build();
      stage.sink("changes", bank.changes(ACCOUNTS));
      try (Job job = CLUSTER.submit(env)) {
        playThroughAFailure(job, stage, cues, 2);
        stage.end();
        job.awaitSuccess();
      }

      Map<String, Long> copy = new HashMap<>();
      List<Long> atBoundaries = new ArrayList<>();
      List<Long> within = new ArrayList<>();
      for (Change<String, Long> change : stage.<Change<String, Long>>values("changes")) {
        assertThat(copy.put(change.key(), change.after())).isEqualTo(change.before());
        if (change.timestamp() > 0) {
          (change.isLastInTable() ? atBoundaries : within)
              .add(copy.values().stream().mapToLong(b -> b).sum());
        }
      }
      assertThat(atBoundaries).hasSizeGreaterThan(1500).containsOnly(2000L);
      assertThat(within).isNotEmpty().allMatch(total -> total < 2000);
    }
  }

  /** Only the shards' own flushes can bring anything to the merger here. */
  @Test
  void inArrivalOrderNothingWaitsForAWatermarkOrABufferTimeout() throws Exception {
    Setup setup =
        setup(Setup.Backend.HEAP, 2)
            .set(TspOptions.ORDER, TspOptions.Order.ARRIVAL)
            .set(ExecutionOptions.BUFFER_TIMEOUT_ENABLED, false)
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(1))
            .set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ofDays(1));
    ConsistentRead<Long> total =
        ConsistentRead.fold("total", Types.LONG, Long::sum)
            .over(ACCOUNTS, (name, balance) -> balance);
    try (Stage stage = new Stage()) {
      StreamExecutionEnvironment env = CLUSTER.environment(setup);
      TransactionalOperator bank =
          TransactionalOperator.builder("bank")
              .tables(ACCOUNTS)
              .input(stage.source(env, 0, Bank.DEPOSIT.eventType()), Bank.DEPOSIT)
              .changes(ACCOUNTS)
              .requests(stage.source(env, 1, Types.STRING), total)
              .build();
      stage.sink("changes", bank.changes(ACCOUNTS));
      stage.sink("totals", bank.readings(total));
      try (Job job = CLUSTER.submit(env)) {
        for (int account = 0; account < 10; account++) {
          stage.play(new Cue.Send(0, new Bank.Deposit("#" + account, 7), 0));
        }
        job.await("the changes", () -> stage.values("changes").size() == 10);
        stage.play(new Cue.Send(1, "audit", 0));
        job.await("the answer", () -> !stage.values("totals").isEmpty());
      }
      assertThat(stage.<Reading<Long>>values("totals"))
          .extracting(Reading::value)
          .containsExactly(70L);
    }
  }

  /** Plays half, takes a checkpoint, and fails in a sink during the other half. */
  private static void playThroughAFailure(Job job, Stage stage, List<Cue> cues, int sources)
      throws Exception {
    stage.play(cues.subList(0, cues.size() / 2));
    job.await("the sources to catch up", () -> stage.isRead(sources));
    job.checkpoint();
    int restored = stage.restoredUnreleased();
    stage.arm(Stage.Place.SINK, 150);
    stage.play(cues.subList(cues.size() / 2, cues.size()));
    job.await("a restore", () -> !stage.isArmed() && stage.restoredUnreleased() > restored);
    job.await("the sources to catch up", () -> stage.isRead(sources));
  }

  private static Setup setup(Setup.Backend backend, int shards) {
    return Setup.on(backend)
        .parallelism(2)
        .restarts(1)
        .set(PipelineOptions.OBJECT_REUSE, shards % 2 == 0)
        .set(TspOptions.SHARDS, shards)
        .set(TspOptions.WORKERS, 2)
        .set(TspOptions.CACHE_ROWS, 8);
  }

  private static long answered(Stage stage) {
    return Census.answersIn(stage.values("scans")).size();
  }

  private static long requestsIn(List<Cue> cues) {
    return cues.stream()
        .filter(cue -> cue instanceof Cue.Send send && send.input() == ObservedScript.REQUESTS)
        .count();
  }

  private static Job start(ObservedScript script, Setup setup, Stage stage) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    ConsistentRead<Long> scan = script.scan();
    ConsistentRead<Long> fold = script.fold();
    TransactionalOperator.Builder builder =
        TransactionalOperator.builder("programs")
            .tables(ModelTable.tables(ObservedScript.TABLES))
            .changes(ModelTable.tables(script.watched()))
            .reads(fold)
            .requests(stage.source(env, ObservedScript.REQUESTS, Types.STRING), scan);
    List<TransactionFunction<Program, Verdict>> functions = new ArrayList<>();
    for (Interpreter.Style style : Interpreter.Style.values()) {
      TransactionFunction<Program, Verdict> function =
          Interpreter.function(style.name(), style, Interpreter.Probe.NONE);
      builder = builder.input(stage.source(env, functions.size(), function.eventType()), function);
      functions.add(function);
    }
    TransactionalOperator operator = builder.build();
    for (int input = 0; input < functions.size(); input++) {
      stage.sink("verdicts " + input, operator.outcomes(functions.get(input)));
    }
    for (int table : script.watched()) {
      stage.sink("changes " + table, operator.changes(ModelTable.at(table).table()));
    }
    stage.sink("scans", operator.readings(scan));
    stage.sink("folds", operator.readings(fold));
    return CLUSTER.submit(env);
  }
}
