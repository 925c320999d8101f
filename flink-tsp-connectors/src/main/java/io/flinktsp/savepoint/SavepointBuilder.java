package io.flinktsp.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.BuilderCall;
import io.flinktsp.internal.flink.savepoint.Load;
import io.flinktsp.internal.flink.savepoint.Rewrite;
import io.flinktsp.internal.flink.savepoint.SavepointFiles;
import java.io.IOException;
import java.util.List;
import javax.annotation.CheckReturnValue;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Describes a savepoint to write. Immutable: each method returns a new builder.
 *
 * <pre>{@code
 * SavepointBuilder.create(env, "bank").add(accounts, openingBalances).write("s3://bank/opening");
 * env.execute();
 * }</pre>
 *
 * <p>Streams of rows must be bounded. A null, a key that comes twice, a value that breaks an
 * invariant or is too large fails the job, with a message that names the table and the key. A job
 * that fails leaves no savepoint.
 */
public final class SavepointBuilder {
  private final Rewrite rewrite;
  private final BuilderCall call;

  SavepointBuilder(Rewrite rewrite) {
    this(rewrite, BuilderCall.first());
  }

  private SavepointBuilder(Rewrite rewrite, BuilderCall call) {
    this.rewrite = rewrite;
    this.call = call;
  }

  /**
   * Starts a savepoint of an operator that has never run. It has the max parallelism of {@code
   * env}, or 128, which must be that of the job that starts from it.
   *
   * @param operator the name given to {@link io.flinktsp.TransactionalOperator#builder}
   */
  public static SavepointBuilder create(StreamExecutionEnvironment env, String operator) {
    return new SavepointBuilder(Rewrite.ofNew(env, operator, null));
  }

  /**
   * The same for an operator that joins a job: the new savepoint also has all that is in the job's.
   *
   * @throws IllegalArgumentException if the job's savepoint has the operator already
   */
  public static SavepointBuilder createBeside(
      StreamExecutionEnvironment env, String operator, String jobSavepoint) throws IOException {
    return new SavepointBuilder(Rewrite.ofNew(env, operator, SavepointFiles.at(jobSavepoint)));
  }

  /**
   * Adds a table.
   *
   * @throws IllegalArgumentException if there is one of the name already
   */
  @CheckReturnValue
  public <K, V> SavepointBuilder add(Table<K, V> table, DataStream<StoredRow<K, V>> rows) {
    return next(rewrite.add(load(table, rows)), "add", table.name());
  }

  /**
   * Puts a table in the place of the stored one of its name. Types, expiry and partitioning may
   * differ.
   *
   * @throws IllegalArgumentException if there is no such table
   */
  @CheckReturnValue
  public <K, V> SavepointBuilder replace(Table<K, V> table, DataStream<StoredRow<K, V>> rows) {
    return next(rewrite.replace(load(table, rows)), "replace", table.name());
  }

  /**
   * Leaves a table out. The job fails if unreleased transactions need it.
   *
   * @throws IllegalArgumentException if there is no such table
   */
  @CheckReturnValue
  public SavepointBuilder drop(String table) {
    return next(rewrite.drop(table), "drop", table);
  }

  /**
   * Sets the frontier: after a restore, new events at or below this timestamp are late, and later
   * ones run. Unreleased transactions stay, and those at or below it run first.
   */
  @CheckReturnValue
  public SavepointBuilder resetFrontier(long timestamp) {
    return next(rewrite.withFrontier(timestamp), "resetFrontier", Long.toString(timestamp));
  }

  /**
   * Adds the writing to the job, which you then execute. The result is a canonical savepoint of
   * this operator with copies of all other operators' state, and needs no file of the one it came
   * from.
   *
   * @param path a new or empty folder, outside the savepoint that is read
   * @throws IllegalArgumentException if the path is in use, or some state could not be kept
   * @throws IllegalStateException if the job has checkpointing on
   */
  public void write(String path) throws IOException {
    call.warnOfDropped("The savepoint at " + path);
    rewrite.writeTo(path);
  }

  private SavepointBuilder next(Rewrite changed, String method, String argument) {
    return new SavepointBuilder(changed, call.then(method, List.of(argument)));
  }

  private static <K, V> Load<K, V, StoredRow<K, V>> load(
      Table<K, V> table, DataStream<StoredRow<K, V>> rows) {
    return new Load<>(
        table, rows, (row, sink) -> sink.accept(row.key(), row.value(), row.deadline()));
  }
}
