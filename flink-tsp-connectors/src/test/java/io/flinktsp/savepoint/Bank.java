package io.flinktsp.savepoint;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job with a bit of everything to keep: receipts, a second table, and other operators with keyed,
 * operator and coordinator state.
 */
public final class Bank {
  /** A payment, or a deposit if it is from nobody. */
  public record Payment(String id, String from, String to, long amount) {}

  static final String NAME = "bank";
  static final Table<String, Long> ACCOUNTS =
      Table.of("accounts", String.class, Long.class)
          .withDefault(0L)
          .withInvariant(balance -> balance >= 0, "overdrawn");
  static final Table<Long, String> NOTES = Table.of("notes", Long.class, String.class);

  static final TransactionFunction<Payment, Outcome<Payment, Long>> PAY =
      TransactionFunction.named("pay", Payment.class)
          .preProcess((p, keys) -> keys.write(ACCOUNTS, p.from()).write(ACCOUNTS, p.to()))
          .idempotent(Payment::id, p -> p.to() + p.amount(), Duration.ofDays(1))
          .procedure(
              Types.LONG,
              (p, tx) -> {
                if (!p.from().isEmpty()) {
                  tx.put(ACCOUNTS, p.from(), tx.get(ACCOUNTS, p.from()) - p.amount());
                }
                tx.put(ACCOUNTS, p.to(), tx.get(ACCOUNTS, p.to()) + p.amount());
                return tx.get(ACCOUNTS, p.to());
              });

  static final TransactionFunction<String, Outcome<String, Void>> NOTE =
      TransactionFunction.named("note", String.class)
          .preProcess((text, keys) -> keys.write(NOTES, (long) text.length()))
          .procedure((text, tx) -> tx.put(NOTES, (long) text.length(), text));

  /** Leaves ann 70 and bob 30 at the frontier 10, a note, and a payment of 50 unreleased. */
  static final List<Cue> OPENING =
      List.of(
          pay("a", "", "ann", 100, 1),
          pay("b", "ann", "bob", 30, 2),
          note("hello", 3),
          pay("c", "ann", "cy", 50, 20),
          new Cue.Watermark(10));

  static final int INPUTS = 2;

  private Bank() {}

  static Cue pay(String id, String from, String to, long amount, long timestamp) {
    return new Cue.Send(0, new Payment(id, from, to, amount), timestamp);
  }

  static Cue note(String text, long timestamp) {
    return new Cue.Send(1, text, timestamp);
  }

  static StreamExecutionEnvironment addTo(StreamExecutionEnvironment env, Stage stage) {
    TransactionalOperator bank =
        TransactionalOperator.builder(NAME)
            .tables(ACCOUNTS, NOTES)
            .input(stage.source(env, 0, PAY.eventType()), PAY)
            .input(stage.source(env, 1, Types.STRING), NOTE)
            .build();
    stage.sink(
        "payments", bank.outcomes(PAY).keyBy(o -> o.event().id()).map(new Count()).uid("count"));
    return env;
  }

  /** Plays more cues, stops the job, and returns its savepoint. */
  static String runAndStop(Cluster cluster, Setup setup, Stage stage, List<Cue> cues)
      throws Exception {
    stage.play(cues);
    try (Job job = cluster.submit(addTo(cluster.environment(setup), stage))) {
      job.await("the sources to catch up", () -> stage.isRead(INPUTS));
      return job.stopWithSavepoint();
    }
  }

  /** Plays more cues to the end, and returns a line for each payment since the very start. */
  static List<String> runToEnd(Cluster cluster, Setup setup, Stage stage, Cue... cues)
      throws Exception {
    stage.play(cues);
    stage.end();
    try (Job job = cluster.submit(addTo(cluster.environment(setup), stage))) {
      job.awaitSuccess();
    }
    return stage.values("payments");
  }

  /** Numbers the outcomes of each id, in keyed state. */
  private static final class Count extends RichMapFunction<Outcome<Payment, Long>, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public String map(Outcome<Payment, Long> outcome) throws IOException {
      ValueState<Integer> seen =
          getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.INT));
      seen.update(seen.value() == null ? 1 : seen.value() + 1);
      return "%s#%d %s %s"
          .formatted(
              outcome.event().id(), seen.value(), outcome.status(), outcome.first().result());
    }
  }
}
