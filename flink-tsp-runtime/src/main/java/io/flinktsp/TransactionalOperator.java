package io.flinktsp;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Change;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.flink.OutputStreams;
import io.flinktsp.internal.flink.OwnerPartitioner;
import io.flinktsp.internal.flink.Topology;
import io.flinktsp.internal.flink.Topology.RoutedStream;
import io.flinktsp.internal.route.Routing;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.CheckReturnValue;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Runs transactions from any number of streams on shared tables.
 *
 * <p>Outcomes and tables are those of running the transactions one at a time: by timestamp, then by
 * order key, then by arrival. A transaction runs once the watermarks of all inputs have reached its
 * timestamp. With checkpointing on, this holds exactly once across failures.
 *
 * <pre>{@code
 * TransactionalOperator bank =
 *     TransactionalOperator.builder("bank")
 *         .tables(accounts)
 *         .input(deposits, deposit)
 *         .input(transfers, transfer)
 *         .build();
 * bank.outcomes(transfer).print();
 * }</pre>
 */
public final class TransactionalOperator {
  private final Definition definition;
  private final OutputStreams outputs;

  private TransactionalOperator(Definition definition, OutputStreams outputs) {
    this.definition = definition;
    this.outputs = outputs;
  }

  /** Starts an operator. Its name identifies its state in savepoints, so keep it stable. */
  public static Builder builder(String name) {
    return new Builder(Draft.named(name), List.of(), List.of());
  }

  /**
   * Returns what gives the index of the shard that owns a key's row, for {@code partitionCustom} or
   * a producer's own use. A router hands events to a shard in its TaskManager without serializing
   * them, so input that is partitioned this way is not serialized again.
   *
   * @param maxParallelism the job's {@code pipeline.max-parallelism}, which is 128 if it is not set
   */
  @PublicEvolving
  public static <K> Partitioner<K> partitioner(Table<K, ?> table, int maxParallelism) {
    if (maxParallelism < 1) {
      throw new IllegalArgumentException(
          "The max parallelism is "
              + maxParallelism
              + " but must be at least 1. It is 128 if a job sets none.");
    }
    return new OwnerPartitioner<>(table, maxParallelism);
  }

  /**
   * Returns a record for each event of the function's input that pre-process did not skip. Each has
   * its event's timestamp, or its batch's. The function may also be one that another triggers,
   * nests or schedules.
   */
  @SuppressWarnings("unchecked") // The stream was made with the function's output type.
  public <OUT> DataStream<OUT> outcomes(TransactionFunction<?, OUT> function) {
    return (DataStream<OUT>) outputs.of(function);
  }

  /**
   * Returns the {@linkplain #outcomes outcomes} of several functions as one stream. With one shard
   * they leave in the serial order, except those of events that do not run. Each call makes a new
   * stream, which shares no mutable record with any other.
   *
   * <p>If the functions have the same output type, that is the stream's type. Otherwise each record
   * is written by its own function's serializer, which is found by the record's class, or for an
   * outcome by its event's.
   *
   * @param <T> what the records have in common, such as {@code Outcome<? extends Command, ?>}
   * @throws IllegalArgumentException if there is no function, one is not this operator's, or two
   *     have different output types that those classes do not tell apart
   */
  @PublicEvolving
  @CheckReturnValue
  @SafeVarargs
  @SuppressWarnings({"unchecked", "varargs"}) // Each record is a T, and the array is only read.
  public final <T> DataStream<T> allOutcomes(TransactionFunction<?, ? extends T>... functions) {
    return (DataStream<T>) outputs.ofAll(List.of(functions));
  }

  /**
   * Returns the changes of a table that was passed to {@link Builder#changes}, in the serial order.
   * The stream has parallelism 1, unless {@link TspOptions#CHANGES_PARALLELISM} is set, and each
   * record has its transaction's timestamp.
   */
  @SuppressWarnings("unchecked") // The stream was made with the table's types.
  public <K, V> DataStream<Change<K, V>> changes(Table<K, V> table) {
    return (DataStream<Change<K, V>>) outputs.ofMerger(definition.streamOf(table));
  }

  /**
   * Returns the answers of a read. The stream has parallelism 1, and each record has the timestamp
   * that the tables were read as of.
   */
  @SuppressWarnings("unchecked") // The stream was made with the read's result type.
  public <R> DataStream<Reading<R>> readings(ConsistentRead<R> read) {
    return (DataStream<Reading<R>>)
        outputs.ofMerger(definition.observers().streamOfRead(definition.indexOf(read)));
  }

  /**
   * Returns the blocks of the command log, for {@code io.flinktsp.savepoint.CommandLog} to write.
   * Their bytes are no API.
   */
  @SuppressWarnings("unchecked") // The stream was made of byte arrays.
  @Internal
  public DataStream<byte[]> commands() {
    if (definition.observers().log() == null) {
      throw new IllegalArgumentException(
          "'" + name() + "' logs no commands. Call logCommands() on its builder.");
    }
    return (DataStream<byte[]>) outputs.ofMerger(definition.observers().streamOfLog());
  }

  /** Returns the name that identifies the operator's state. */
  public String name() {
    return definition.name();
  }

  /** Collects an operator's parts. Immutable: each method returns a new builder. */
  public static final class Builder {
    private final Draft draft;
    private final List<Events> inputs;
    private final List<Requests> requests;

    private Builder(Draft draft, List<Events> inputs, List<Requests> requests) {
      this.draft = draft;
      this.inputs = inputs;
      this.requests = requests;
    }

    /** Adds tables. Each operator has its own rows, even if another has a table of the name. */
    @CheckReturnValue
    public Builder tables(Table<?, ?>... tables) {
      return new Builder(draft.withTables(List.of(tables)), inputs, requests);
    }

    /** Adds a stream, which needs timestamps and watermarks, and the function for its events. */
    @CheckReturnValue
    public <IN> Builder input(DataStream<IN> events, TransactionFunction<IN, ?> function) {
      return with("input", new Events(events, List.of(function), /* byClass= */ false));
    }

    /**
     * Adds a stream, which needs timestamps and watermarks, and functions that share it. Each event
     * goes to the function whose event class it is an instance of. Events of one partition that tie
     * keep their order, whichever functions they go to.
     *
     * <p>{@link #build} refuses event classes that overlap, and a sealed type with a subclass that
     * no function takes. If the type is not sealed, an event that no function takes fails the job.
     */
    @PublicEvolving
    @CheckReturnValue
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final <C> Builder inputs(
        DataStream<C> commands, TransactionFunction<? extends C, ?>... functions) {
      return with("inputs", new Events(commands, List.of(functions), /* byClass= */ true));
    }

    /**
     * Gives some of the operator's tables a {@linkplain TransactionalOperator#changes change
     * stream}.
     */
    @CheckReturnValue
    public Builder changes(Table<?, ?>... tables) {
      return new Builder(draft.withWatched(List.of(tables)), inputs, requests);
    }

    /** Adds reads that run only {@linkplain ConsistentRead#every periodically}. */
    @CheckReturnValue
    public Builder reads(ConsistentRead<?>... reads) {
      return new Builder(draft.withReads("reads", List.of(reads)), inputs, requests);
    }

    /**
     * Adds a read that runs for each request, as of its timestamp, and periodically too if it has a
     * period.
     *
     * @param ids the requests. Like any input, the stream needs timestamps and watermarks, and
     *     holds back all transactions while it is behind and not idle.
     */
    @CheckReturnValue
    public Builder requests(DataStream<String> ids, ConsistentRead<?> read) {
      return new Builder(
          draft.withReads("requests", List.of(read)),
          inputs,
          Draft.concat(requests, List.of(new Requests(requireNonNull(ids, "ids"), read))));
    }

    /**
     * Has the operator report the order in which it runs, for {@code
     * io.flinktsp.savepoint.CommandLog} to record.
     */
    @CheckReturnValue
    public Builder logCommands(LogScope scope) {
      return new Builder(draft.withLog(scope), inputs, requests);
    }

    /** Sets one of the {@link TspOptions} for this operator, over the job's configuration. */
    @CheckReturnValue
    public <T> Builder set(ConfigOption<T> option, T value) {
      return new Builder(draft.withOption(option, value), inputs, requests);
    }

    /**
     * Adds the operator to its inputs' job.
     *
     * @throws IllegalArgumentException if the tables, functions, reads or options are not fit to
     *     run
     * @throws IllegalStateException if the job's settings rule out a serial result
     */
    public TransactionalOperator build() {
      if (inputs.isEmpty()) {
        throw new IllegalArgumentException("'" + draft.name() + "' needs at least one input");
      }
      Definition definition =
          draft.check(
              inputs.get(0).stream().getExecutionEnvironment().getConfiguration(),
              requests.stream().<ConsistentRead<?>>map(Requests::read).toList());
      List<RoutedStream> all = new ArrayList<>();
      inputs.forEach(events -> all.add(events.routedIn(definition)));
      requests.forEach(ids -> all.add(ids.routedIn(definition)));
      return new TransactionalOperator(definition, Topology.attach(definition, all));
    }

    private Builder with(String method, Events events) {
      requireNonNull(events.stream(), "stream");
      return new Builder(
          draft.withFunctions(method, events.functions()),
          Draft.concat(inputs, List.of(events)),
          requests);
    }
  }

  private record Events(
      DataStream<?> stream, List<TransactionFunction<?, ?>> functions, boolean byClass) {
    RoutedStream routedIn(Definition definition) {
      List<Integer> inputs = functions.stream().map(definition::indexOf).toList();
      return new RoutedStream(
          stream,
          byClass
              ? Routing.among(definition, inputs, stream.getType().getTypeClass())
              : Routing.to(inputs.get(0)));
    }
  }

  private record Requests(DataStream<String> ids, ConsistentRead<?> read) {
    RoutedStream routedIn(Definition definition) {
      int input = definition.observers().requestInputs().get(definition.indexOf(read));
      return new RoutedStream(ids, Routing.to(input));
    }
  }
}
