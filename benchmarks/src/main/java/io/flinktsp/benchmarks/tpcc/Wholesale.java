package io.flinktsp.benchmarks.tpcc;

import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.tpcc.Answer;
import io.flinktsp.examples.tpcc.Load;
import io.flinktsp.examples.tpcc.Parameters;
import io.flinktsp.examples.tpcc.PlainLoop;
import io.flinktsp.examples.tpcc.Population;
import io.flinktsp.examples.tpcc.Tables;
import io.flinktsp.examples.tpcc.Terminals;
import io.flinktsp.examples.tpcc.TpccJob;
import io.flinktsp.examples.workloads.Workload;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The calls, the library's job for them, and the plain loop. */
public final class Wholesale implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The requests are a sealed type. The benchmark's operators are chained, and serialize none. */
  public static final TypeInformation<Call> CALLS = Types.GENERIC(Call.class);

  private final Population population;
  private final List<Population.Part> parts;
  private final Terminals terminals;

  public Wholesale(Parameters parameters) {
    population = new Population(parameters);
    parts = population.parts();
    terminals = new Terminals(parameters);
  }

  public Population population() {
    return population;
  }

  /** Returns how many calls load the population. The peers load theirs before the first call. */
  public int loadingCalls() {
    return parts.size();
  }

  public Call call(long index) {
    return new Call(index, index < parts.size() ? null : terminals.request(index));
  }

  /** Returns the plain loop, on fresh rows. */
  public Workload.Serial<Call> loop() {
    PlainLoop loop = new PlainLoop(population.database());
    return call -> call.request() == null ? 0 : TpccResults.of(loop.run(call.request()));
  }

  /** Returns the outcomes of each function. */
  @SuppressWarnings("unchecked") // The functions' own types are in their list.
  public DataStream<Outcome<Call, Long>> runOn(DataStream<Call> calls) {
    TransactionFunction<Object, Outcome<?, ?>>[] functions =
        (TransactionFunction<Object, Outcome<?, ?>>[])
            Stream.concat(Stream.of(Load.function(population)), TpccJob.FUNCTIONS.stream())
                .toArray(TransactionFunction<?, ?>[]::new);
    DataStream<Object> steps =
        calls.map(
            call -> call.request() == null ? parts.get((int) call.index()) : call.request(),
            Types.GENERIC(Object.class));
    return TransactionalOperator.builder("tpcc")
        .tables(Tables.all().toArray(Table<?, ?>[]::new))
        .inputs(steps, functions)
        .build()
        .<Outcome<?, ?>>allOutcomes(functions)
        .map(Wholesale::numbered, Outcome.type(CALLS, Types.LONG));
  }

  private static Outcome<Call, Long> numbered(Outcome<?, ?> outcome) {
    long index = outcome.timestamp();
    Call call = new Call(index, null);
    return switch (outcome.status()) {
      case COMMITTED ->
          Outcome.committed(
              call, index, outcome.result() instanceof Answer answer ? TpccResults.of(answer) : 0);
      case REJECTED -> Outcome.rejected(call, index, requireNonNull(outcome.reason()));
      default -> throw new IllegalStateException("A transaction went wrong: " + outcome);
    };
  }

  /** Returns a step whose request, if it has one, comes from the given warehouse. */
  public Call call(long index, int warehouse) {
    return new Call(index, index < parts.size() ? null : terminals.request(index, warehouse));
  }
}
