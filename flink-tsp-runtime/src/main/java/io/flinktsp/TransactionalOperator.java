package io.flinktsp;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.flink.Topology;
import java.util.List;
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
  private final List<DataStream<?>> outputs;

  private TransactionalOperator(Definition definition, List<DataStream<?>> outputs) {
    this.definition = definition;
    this.outputs = outputs;
  }

  /** Starts an operator. Its name identifies its state in savepoints, so keep it stable. */
  public static Builder builder(String name) {
    return new Builder(Draft.named(name), List.of());
  }

  /**
   * Returns a record for each event of the function's input that pre-process did not skip. Each has
   * its event's timestamp.
   */
  @SuppressWarnings("unchecked") // The stream was made with the function's output type.
  public <OUT> DataStream<OUT> outcomes(TransactionFunction<?, OUT> function) {
    return (DataStream<OUT>) outputs.get(definition.indexOf(function));
  }

  /** Collects an operator's parts. Immutable: each method returns a new builder. */
  public static final class Builder {
    private final Draft draft;
    private final List<DataStream<?>> inputs;

    private Builder(Draft draft, List<DataStream<?>> inputs) {
      this.draft = draft;
      this.inputs = inputs;
    }

    /** Adds tables. Each operator has its own rows, even if another has a table of the name. */
    public Builder tables(Table<?, ?>... tables) {
      return new Builder(draft.withTables(List.of(tables)), inputs);
    }

    /** Adds a stream, which needs timestamps and watermarks, and the function for its events. */
    public <IN> Builder input(DataStream<IN> events, TransactionFunction<IN, ?> function) {
      return new Builder(
          draft.withFunctions(List.of(function)), Draft.concat(inputs, List.of(events)));
    }

    /** Sets one of the {@link TspOptions} for this operator, over the job's configuration. */
    public <T> Builder set(ConfigOption<T> option, T value) {
      return new Builder(draft.withOption(option, value), inputs);
    }

    /**
     * Adds the operator to its inputs' job.
     *
     * @throws IllegalArgumentException if the tables, functions or options are not fit to run
     * @throws IllegalStateException if the job's settings rule out a serial result
     */
    public TransactionalOperator build() {
      if (inputs.isEmpty()) {
        throw new IllegalArgumentException("'" + draft.name() + "' needs at least one input");
      }
      Definition definition =
          draft.check(inputs.get(0).getExecutionEnvironment().getConfiguration());
      return new TransactionalOperator(definition, Topology.attach(definition, inputs));
    }
  }
}
