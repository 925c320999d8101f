package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Keys;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * One operator through a series of jobs, each with its own {@link Code} and from the savepoint of
 * the last. The test gives it one transaction at a time, as a pair of lambdas.
 */
final class Runs implements AutoCloseable {
  static final String NAME = "runs";

  private static final int OTHER_INPUTS = 10;

  private final Cluster cluster;
  private final Stage stage = new Stage();
  private Setup setup;

  /** Sources and sinks have their uids from this, and restore no state that has others. */
  private int firstInput;

  private Job job;
  private CommandLog log;
  private LogScope scope;

  /** An outcome of any function. */
  public record Seen(String function, long timestamp, String status, String event, String cause) {
    static Seen of(String function, Outcome<?, ?> outcome) {
      return new Seen(
          function,
          outcome.timestamp(),
          outcome.status().name(),
          outcome.event().toString(),
          String.valueOf(outcome.exception() != null ? outcome.exception() : outcome.reason()));
    }

    boolean isCommitted() {
      return status.equals(Outcome.Status.COMMITTED.name());
    }
  }

  Runs(Cluster cluster, Backend backend) {
    this.cluster = cluster;
    setup =
        Setup.on(backend)
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(1))
            .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(1));
  }

  /** Sets an option for all jobs from the next on. */
  <T> Runs set(ConfigOption<T> option, T value) {
    setup = setup.set(option, value);
    return this;
  }

  Runs from(String savepoint) {
    setup = setup.from(savepoint);
    return this;
  }

  /** Takes over the operator's state alone from a savepoint of other runs. */
  Runs withoutTheSourcesOf(String savepoint) {
    firstInput = OTHER_INPUTS;
    return set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true).from(savepoint);
  }

  Runs logging(CommandLog commands, LogScope logged) {
    log = commands;
    scope = logged;
    return this;
  }

  void start(int shards, Code code) throws Exception {
    var env = cluster.environment(setup.set(TspOptions.SHARDS, shards));
    addTo(env, code);
    job = cluster.submit(env);
  }

  /** The same for code that finds the release's classes in the context class loader. */
  void start(int shards, Release release, Callable<Code> code) throws Exception {
    job =
        release.submit(
            cluster,
            setup.set(TspOptions.SHARDS, shards).configuration(),
            env -> addTo(env, code.call()));
  }

  /** Starts a job that must fail, and returns why. */
  String refusal(int shards, Code code) throws Exception {
    start(shards, code);
    return job.awaitFailure();
  }

  String stop() throws Exception {
    return goOnFrom(job.stopWithSavepoint());
  }

  /** The same with a savepoint in the backend's own format, which is that of its checkpoints. */
  void stopNatively() throws Exception {
    from(job.stopWithNativeSavepoint());
  }

  String drain() throws Exception {
    return goOnFrom(job.drain());
  }

  /** Takes a savepoint of the job, which runs on. */
  String savepoint() throws Exception {
    return job.savepoint();
  }

  /** Runs a transaction that must commit. */
  void run(long timestamp, Consumer<Keys> keys, Consumer<Transaction> body) throws Exception {
    assertCommitted(attempt(timestamp, keys, body));
  }

  /** The same, and returns what it has found. */
  <T> T ask(long timestamp, Consumer<Keys> keys, Function<Transaction, T> body) throws Exception {
    AtomicReference<T> answer = new AtomicReference<>();
    run(timestamp, keys, tx -> answer.set(body.apply(tx)));
    return answer.get();
  }

  /** Runs a transaction that may schedule and cancel, and must commit. */
  void schedule(long timestamp, Consumer<Transaction> body) throws Exception {
    assertCommitted(play(Code.SCHEDULING_INPUT, timestamp, Code.step(keys -> {}, body)));
  }

  Seen attempt(long timestamp, Consumer<Keys> keys, Consumer<Transaction> body) throws Exception {
    return play(Code.PLAIN_INPUT, timestamp, Code.step(keys, body));
  }

  /** Sends a transaction, and no watermark that would release it. */
  void leave(long timestamp, Consumer<Keys> keys, Consumer<Transaction> body) throws Exception {
    stage.play(new Cue.Send(firstInput + Code.PLAIN_INPUT, Code.step(keys, body), timestamp));
    job.await("the sources", () -> stage.isRead(2));
  }

  /**
   * Returns a function's outcomes in all jobs so far, by timestamp. They are all there after a
   * stop.
   */
  List<String> outcomesOf(String function) {
    return seen().stream()
        .filter(seen -> seen.function.equals(function))
        .sorted(Comparator.comparing(Seen::timestamp).thenComparing(Seen::event))
        .map(
            seen ->
                seen.timestamp + " " + seen.event + (seen.isCommitted() ? "" : " " + seen.status))
        .toList();
  }

  @Override
  public void close() throws Exception {
    try (stage) {
      if (job != null) {
        job.close();
      }
    }
  }

  private Seen play(int input, long timestamp, Long step) throws Exception {
    stage.play(new Cue.Send(firstInput + input, step, timestamp), new Cue.Watermark(timestamp));
    job.await("the transaction at " + timestamp, () -> outcomeOf(step).isPresent());
    return outcomeOf(step).orElseThrow();
  }

  private Optional<Seen> outcomeOf(Long step) {
    return seen().stream()
        .filter(seen -> Code.isStep(seen.function) && seen.event.equals(step.toString()))
        .findAny();
  }

  private List<Seen> seen() {
    return stage.values("outcomes " + firstInput);
  }

  private static void assertCommitted(Seen outcome) {
    assertThat(outcome).matches(Seen::isCommitted, "is committed");
  }

  private String goOnFrom(String savepoint) {
    from(savepoint);
    return savepoint;
  }

  private void addTo(StreamExecutionEnvironment env, Code code) throws Exception {
    var builder =
        TransactionalOperator.builder(NAME).tables(code.tables().toArray(Table<?, ?>[]::new));
    for (int input = 0; input < code.inputs().size(); input++) {
      builder = withInput(builder, env, input, code.inputs().get(input));
    }
    TransactionalOperator operator = (log == null ? builder : builder.logCommands(scope)).build();
    if (log != null) {
      log.record(operator);
    }
    DataStream<Seen> all = null;
    for (TransactionFunction<?, ?> function : code.functions()) {
      String name = function.name();
      DataStream<Seen> outcomes =
          operator
              .outcomes(function)
              .map(outcome -> Seen.of(name, (Outcome<?, ?>) outcome))
              .returns(Seen.class);
      all = all == null ? outcomes : all.union(outcomes);
    }
    stage.sink("outcomes " + firstInput, all);
  }

  private <E> TransactionalOperator.Builder withInput(
      TransactionalOperator.Builder builder,
      StreamExecutionEnvironment env,
      int input,
      TransactionFunction<E, ?> function) {
    return builder.input(stage.source(env, firstInput + input, function.eventType()), function);
  }
}
