package io.flinktsp.cluster;

import io.flinktsp.Bank;
import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Cue;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job of hand-written functions. Each has a source, and a sink that goes by its name. */
record BankJob(List<Table<?, ?>> tables, List<TransactionFunction<?, ?>> functions) {
  static final BankJob DEPOSITS = of(Bank.DEPOSIT);
  static final BankJob BOTH = of(Bank.DEPOSIT, Bank.TRANSFER);

  static BankJob of(TransactionFunction<?, ?>... functions) {
    return new BankJob(List.of(Bank.ACCOUNTS), List.of(functions));
  }

  BankJob withTables(Table<?, ?>... others) {
    return new BankJob(List.of(others), functions);
  }

  /** Returns a cue for the source of a function, wherever that stands among the inputs. */
  static <IN> Cue send(TransactionFunction<IN, ?> function, IN event, long timestamp) {
    return new Cue.Send(function.name().hashCode(), event, timestamp);
  }

  static Cue deposit(String account, long amount, long timestamp) {
    return send(Bank.DEPOSIT, new Bank.Deposit(account, amount), timestamp);
  }

  static Cue transfer(String from, String to, long amount, long timestamp) {
    return send(Bank.TRANSFER, new Bank.Transfer(from, to, amount), timestamp);
  }

  static List<String> summary(Stage stage, String function) {
    return Bank.summary(stage.<Outcome<?, ?>>values(function));
  }

  Job start(Cluster cluster, Setup setup, Stage stage) throws Exception {
    return cluster.submit(addTo(cluster.environment(setup), stage));
  }

  StreamExecutionEnvironment addTo(StreamExecutionEnvironment env, Stage stage) {
    TransactionalOperator.Builder builder =
        TransactionalOperator.builder("bank").tables(tables.toArray(new Table<?, ?>[0]));
    for (TransactionFunction<?, ?> function : functions) {
      builder = attach(builder, function, env, stage);
    }
    TransactionalOperator operator = builder.build();
    functions.forEach(function -> stage.sink(function.name(), operator.outcomes(function)));
    return env;
  }

  /** Runs the job over some more cues, stops it, and returns the savepoint. */
  String runAndStop(Cluster cluster, Setup setup, Stage stage, Cue... cues) throws Exception {
    stage.play(cues);
    try (Job job = start(cluster, setup, stage)) {
      job.await("the sources to catch up", () -> stage.isRead(functions.size()));
      return job.stopWithSavepoint();
    }
  }

  void runToEnd(Cluster cluster, Setup setup, Stage stage, Cue... cues) throws Exception {
    stage.play(cues);
    stage.end();
    try (Job job = start(cluster, setup, stage)) {
      job.awaitSuccess();
    }
  }

  /** Runs the job on inputs that then end, and returns what failed it. */
  String failure(Cluster cluster, Setup setup, Stage stage) throws Exception {
    stage.end();
    try (Job job = start(cluster, setup, stage)) {
      return job.awaitFailure();
    }
  }

  private static <IN> TransactionalOperator.Builder attach(
      TransactionalOperator.Builder builder,
      TransactionFunction<IN, ?> function,
      StreamExecutionEnvironment env,
      Stage stage) {
    return builder.input(
        stage.source(env, function.name().hashCode(), function.eventType()), function);
  }
}
