package io.flinktsp;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Change;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.memory.LocalJob;
import io.flinktsp.internal.memory.SecondRun;
import java.util.List;
import java.util.Optional;
import javax.annotation.CheckReturnValue;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs transaction functions on the real engine with no cluster, for unit tests. The test sends the
 * events and the watermarks. Events, outcomes and rows go through their real serializers, and the
 * functions are copied as in a job. For use by one thread.
 *
 * <pre>{@code
 * try (TestDriver driver = TestDriver.builder().tables(accounts).functions(transfer).build()) {
 *   driver.put(accounts, "ann", 100L);
 *   driver.send(transfer, new Transfer("ann", "bob", 30), 1_000);
 *   driver.watermark(1_000);
 *   assertEquals(Optional.of(70L), driver.find(accounts, "ann"));
 * }
 * }</pre>
 *
 * <p>Whatever would fail a job is thrown from the call that meets it.
 */
public final class TestDriver implements AutoCloseable {
  private final Definition definition;
  private final LocalJob job;

  private final @Nullable SecondRun secondRun;

  private TestDriver(Definition definition, SerializerConfig config, boolean runsTwice) {
    this.definition = definition;
    job = new LocalJob(definition, config);
    secondRun = runsTwice ? new SecondRun(definition, job, new LocalJob(definition, config)) : null;
    run(LocalJob::start);
  }

  /** Starts a driver. */
  public static Builder builder() {
    return new Builder(Draft.named("test driver"), /* runsTwice= */ false);
  }

  /** Sends an event to a function. It runs when a watermark reaches its timestamp. */
  public <IN> void send(TransactionFunction<IN, ?> function, IN event, long timestamp) {
    if (function.links().interior()) {
      throw new IllegalArgumentException(
          "Function '" + function + "' is interior, so it takes no input");
    }
    int input = definition.indexOf(function);
    run(each -> each.send(input, requireNonNull(event, "event"), timestamp));
  }

  /** Requests a read. It runs when a watermark reaches its timestamp. */
  public void request(ConsistentRead<?> read, String id, long timestamp) {
    int input = definition.observers().requestInputs().get(definition.indexOf(read));
    run(each -> each.send(input, requireNonNull(id, "id"), timestamp));
  }

  /** Sends a watermark on all inputs, which runs every transaction at or below it. */
  public void watermark(long timestamp) {
    run(each -> each.advance(timestamp));
    if (secondRun != null) {
      secondRun.compare();
    }
  }

  /** Ends the inputs, which runs every transaction that is left. */
  public void finish() {
    watermark(Long.MAX_VALUE);
  }

  /** Takes a snapshot, drops everything else, and goes on from the snapshot. */
  public void restore() {
    run(LocalJob::restart);
  }

  /** Returns all that the function has emitted so far, in the order emitted. */
  @SuppressWarnings("unchecked") // They were read with the function's output type.
  public <OUT> List<OUT> outcomes(TransactionFunction<?, OUT> function) {
    return (List<OUT>) job.outputs(definition.indexOf(function));
  }

  /** Returns all changes so far of a table that was passed to {@link Builder#changes}. */
  @SuppressWarnings("unchecked") // They were read with the table's types.
  public <K, V> List<Change<K, V>> changes(Table<K, V> table) {
    return (List<Change<K, V>>) job.stream(definition.streamOf(table));
  }

  /** Returns all records so far of a read's answers, in the order emitted. */
  @SuppressWarnings("unchecked") // They were read with the read's result type.
  public <R> List<Reading<R>> readings(ConsistentRead<R> read) {
    return (List<Reading<R>>)
        job.stream(definition.observers().streamOfRead(definition.indexOf(read)));
  }

  /**
   * Sets a row outside any transaction, such as an opening balance. That makes no change and no
   * history, and is refused if a unique index has its value. If the table has expiry, the row
   * counts as written at the last watermark, or at 0 before the first.
   */
  public <K, V> void put(Table<K, V> table, K key, V value) {
    requireNonNull(value, "value");
    run(each -> each.put(table, key, value));
  }

  /** Returns a row as of the last watermark, or nothing if it is missing or has expired. */
  @SuppressWarnings("unchecked") // A table holds values of its own type only.
  public <K, V> Optional<V> find(Table<K, V> table, K key) {
    try {
      return Optional.ofNullable((V) job.find(table, key));
    } catch (Exception e) {
      throw unchecked(e);
    }
  }

  /** Closes the functions and ends the worker threads. */
  @Override
  public void close() {
    run(LocalJob::close);
  }

  private void run(ThrowingConsumer<LocalJob, Exception> action) {
    try {
      action.accept(job);
      if (secondRun != null) {
        action.accept(secondRun.job());
      }
    } catch (Exception e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(Exception e) {
    if (e instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return e instanceof RuntimeException runtime ? runtime : new IllegalStateException(e);
  }

  /** Collects a driver's parts. Immutable: each method returns a new builder. */
  public static final class Builder {
    private final Draft draft;

    private final boolean runsTwice;

    private Builder(Draft draft, boolean runsTwice) {
      this.runsTwice = runsTwice;
      this.draft = draft;
    }

    /** Adds tables. */
    @CheckReturnValue
    public Builder tables(Table<?, ?>... tables) {
      return new Builder(draft.withTables(List.of(tables)), runsTwice);
    }

    /** Adds functions, each with an input of its own, and all that they lead to. */
    @CheckReturnValue
    public Builder functions(TransactionFunction<?, ?>... functions) {
      return new Builder(draft.withFunctions("functions", List.of(functions)), runsTwice);
    }

    /** Has the driver keep the changes of some of its tables. */
    @CheckReturnValue
    public Builder changes(Table<?, ?>... tables) {
      return new Builder(draft.withWatched(List.of(tables)), runsTwice);
    }

    /** Adds reads. Each takes requests, and runs periodically too if it has a period. */
    @CheckReturnValue
    public Builder reads(ConsistentRead<?>... reads) {
      return new Builder(draft.withReads("reads", List.of(reads)), runsTwice);
    }

    /** Sets one of the {@link TspOptions}. */
    @CheckReturnValue
    public <T> Builder set(ConfigOption<T> option, T value) {
      return new Builder(draft.withOption(option, value), runsTwice);
    }

    /**
     * Has the driver run everything twice, on two sets of tables. A watermark then throws {@link
     * IllegalStateException} if an outcome, a write or a reading differs, which shows that a
     * function is not deterministic.
     */
    @CheckReturnValue
    public Builder runningTwice() {
      return new Builder(draft, /* runsTwice= */ true);
    }

    /**
     * Opens the functions and returns the driver.
     *
     * @throws IllegalArgumentException for the same misuse as {@link
     *     TransactionalOperator.Builder#build}
     */
    public TestDriver build() {
      return build(new Configuration());
    }

    /** The same, as if in a job with this configuration, which may register serializers. */
    public TestDriver build(Configuration job) {
      SerializerConfig config = new ExecutionConfig().getSerializerConfig();
      config.configure(job, Thread.currentThread().getContextClassLoader());
      Draft whole =
          runsTwice
              ? draft.withWatched(
                  draft.tables().stream()
                      .filter(table -> !draft.watched().contains(table) && !table.isCounter())
                      .toList())
              : draft;
      return new TestDriver(whole.check(job, whole.reads()), config, runsTwice);
    }
  }
}
