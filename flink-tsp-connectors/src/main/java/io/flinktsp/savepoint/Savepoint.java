package io.flinktsp.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.flink.savepoint.Rewrite;
import io.flinktsp.internal.flink.savepoint.SavepointFiles;
import io.flinktsp.internal.flink.savepoint.StoredOperator;
import io.flinktsp.internal.flink.savepoint.TableReader;
import java.io.IOException;
import java.util.List;
import javax.annotation.CheckReturnValue;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * One transactional operator's tables in a savepoint or a retained checkpoint, of any format and
 * backend. Nothing here changes its files.
 *
 * <pre>{@code
 * Savepoint old = Savepoint.open(env, "s3://bank/savepoint-1", "bank");
 * old.rewrite()
 *     .replace(cents, old.read(euros).map(row -> row.withValue(100 * row.value()), type(cents)))
 *     .write("s3://bank/savepoint-2");
 * env.execute();
 * }</pre>
 *
 * <p>The job must run without checkpointing. For state of format 1, it needs the classes of all
 * stored tables and events.
 */
public final class Savepoint {
  private final StreamExecutionEnvironment env;
  private final StoredOperator stored;

  private Savepoint(StreamExecutionEnvironment env, StoredOperator stored) {
    this.env = env;
    this.stored = stored;
  }

  /**
   * Reads what a savepoint says about an operator, but none of its rows yet.
   *
   * @param path the savepoint's or checkpoint's folder, or its {@code _metadata} file
   * @param operator the name given to {@link io.flinktsp.TransactionalOperator#builder}
   * @throws IllegalArgumentException if there is no savepoint, or no such operator in it
   */
  public static Savepoint open(StreamExecutionEnvironment env, String path, String operator)
      throws IOException {
    return new Savepoint(env, StoredOperator.of(SavepointFiles.at(path), operator));
  }

  /**
   * Returns the names of the stored tables, in alphabetical order. The ids that an idempotent
   * function has seen are a table too, named {@code FUNCTION.ids}.
   */
  public List<String> tables() {
    return stored.tables();
  }

  /**
   * Returns a bounded stream of a table's rows, in no fixed order. They are those of a serial run
   * up to the stored frontier: unreleased transactions have not run, and rows that have expired by
   * then are left out. After {@code --drain} that would be all of a table with expiry, so the job
   * fails and asks for {@link #read(Table, long)}.
   *
   * @throws IllegalArgumentException if the table is not stored, or with types that do not fit
   * @throws IllegalStateException if the job has checkpointing on
   */
  public <K, V> DataStream<StoredRow<K, V>> read(Table<K, V> table) throws IOException {
    return readerOf(table).readAtFrontier();
  }

  /**
   * The same, but judges expiry at a timestamp. Give that of the last transaction that has run, or
   * a later one: of the rows that expired before it, some are gone and others are not.
   */
  public <K, V> DataStream<StoredRow<K, V>> read(Table<K, V> table, long expiryAsOf)
      throws IOException {
    return readerOf(table).readAt(expiryAsOf);
  }

  /** Starts a new savepoint that has everything in this one, except what you then change. */
  @CheckReturnValue
  public SavepointBuilder rewrite() {
    return new SavepointBuilder(Rewrite.of(env, stored));
  }

  StreamExecutionEnvironment env() {
    return env;
  }

  StoredOperator stored() {
    return stored;
  }

  private <K, V> TableReader<K, V, StoredRow<K, V>> readerOf(Table<K, V> table) throws IOException {
    return new TableReader<>(env, stored, table, StoredRow::new, StoredRow.type(table));
  }
}
