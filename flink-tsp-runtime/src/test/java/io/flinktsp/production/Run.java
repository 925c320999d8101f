package io.flinktsp.production;

import static io.flinktsp.Bank.ACCOUNTS;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.cluster.Stage.Received;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job of one operator, named "bank". All its outcomes go to one sink, which restores them. */
final class Run implements AutoCloseable {
  static final Table<String, String> NOTES = Table.of("notes", String.class, String.class);
  private static final String SINK = "outcomes";

  final Stage stage = new Stage();
  final Job job;
  private final List<Feed> feeds;

  Run(Cluster cluster, Setup setup, Feed... feeds) throws Exception {
    this(cluster, setup, outcomes -> outcomes, feeds);
  }

  Run(
      Cluster cluster,
      Setup setup,
      UnaryOperator<DataStream<Outcome<Payment, Long>>> beforeSink,
      Feed... feeds)
      throws Exception {
    this.feeds = List.of(feeds);
    StreamExecutionEnvironment env = cluster.environment(setup);
    TransactionalOperator.Builder builder =
        TransactionalOperator.builder("bank").tables(ACCOUNTS, NOTES);
    for (Feed feed : feeds) {
      builder = builder.input(feed.addTo(env), feed.function);
    }
    stage.sink(SINK, beforeSink.apply(outcomesOf(builder.build())));
    job = cluster.submit(env);
  }

  /** Returns a set-up in which a job may be restored with new feeds. */
  static Setup setup(Backend backend, int shards) {
    return Setup.on(backend)
        .set(TspOptions.SHARDS, shards)
        .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ofMillis(20))
        .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
  }

  static Setup setup(int shards) {
    return setup(Backend.HEAP, shards);
  }

  List<Received<Outcome<Payment, Long>>> received() {
    return stage.received(SINK);
  }

  List<Outcome<Payment, Long>> outcomes() {
    return stage.values(SINK);
  }

  /** Returns each outcome as its id, its status, and its result or reason. */
  List<String> summary() {
    return outcomes().stream().map(o -> o.event().id() + " " + describe(o)).toList();
  }

  void awaitOutcomes(int count) throws Exception {
    job.await(count + " outcomes", () -> received().size() >= count);
  }

  void awaitSources() throws Exception {
    job.await("the sources to catch up", () -> feeds.stream().allMatch(f -> f.stage.isRead(1)));
  }

  /** Takes a checkpoint, fails the job, and waits until it is back. */
  void failOver() throws Exception {
    job.checkpoint();
    stage.arm(Place.SNAPSHOT, 1);
    job.await("the failure", () -> !stage.isArmed());
    job.checkpoint();
  }

  /** Ends all inputs, and returns the summary. */
  List<String> finish() throws Exception {
    feeds.forEach(Feed::end);
    job.awaitSuccess();
    return summary();
  }

  /** Returns a metric's value in each subtask that has it. */
  List<Object> metric(String name) {
    return Metrics.values(job.graph().getJobID(), name);
  }

  long sum(String metric) {
    return metric(metric).stream().mapToLong(value -> ((Number) value).longValue()).sum();
  }

  @Override
  public void close() throws Exception {
    job.close();
    stage.close();
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private DataStream<Outcome<Payment, Long>> outcomesOf(TransactionalOperator operator) {
    return feeds.stream()
        .map(feed -> operator.outcomes(feed.function))
        .reduce((first, second) -> first.union(second))
        .orElseThrow();
  }

  private static String describe(Outcome<Payment, Long> outcome) {
    return switch (outcome.status()) {
      case COMMITTED -> "COMMITTED " + outcome.result() + (outcome.isLate() ? " late" : "");
      case REJECTED, FAILED -> outcome.status() + " " + outcome.reason();
      case LATE -> "LATE";
      case DUPLICATE -> "DUPLICATE of " + describe(outcome.first());
    };
  }
}
