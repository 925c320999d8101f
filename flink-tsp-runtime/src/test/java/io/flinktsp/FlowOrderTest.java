package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.FlowInterpreter;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.IndexedTables;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.MoreTables;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.SharedTables;
import io.flinktsp.oracle.TimerFlow;
import io.flinktsp.oracle.Verdict;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Dataflows, nested steps, triggers, windows, batches and follow-ups against the serial executor.
 * Operation plans run beside them, and in half of the seeds some functions declare nothing.
 */
class FlowOrderTest {
  private static final int INPUTS = Flow.PLAN_INPUT + 1;
  private static final List<Integer> TABLES =
      List.of(
          0,
          2,
          3,
          4,
          5,
          ModelTable.WHOLE,
          MoreTables.ENTRIES,
          MoreTables.NOTES,
          MoreTables.STOCK,
          MoreTables.GUARDED);
  private static final List<Integer> EXPIRING =
      ModelTable.indexes().stream()
          .filter(table -> ModelTable.at(table).table().expiry().isPresent())
          .toList();

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyWatermarkSpacingAndScheduleGivesTheSerialResult(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Flow.Kinds kinds = seed % 2 == 0 ? Flow.Kinds.DECLARING : Flow.Kinds.drawUndeclared(random);
    Flow flow = Flow.draw(random, false).withKinds(seed % 3 == 0 ? kinds.idempotent() : kinds);
    check(seed, flow, TABLES, random);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void soDoTimersWithNamesAndExpiryThatActs(long seed) {
    SplittableRandom random = new SplittableRandom(~seed);
    List<Integer> tables =
        Stream.of(
                EXPIRING.get(Math.floorMod(seed, EXPIRING.size())),
                TABLES.get(random.nextInt(TABLES.size())),
                random.nextInt(IndexedTables.USERS, IndexedTables.PRICES + 1))
            .distinct()
            .toList();
    Flow.Kinds kinds =
        random.nextInt(3) > 0 ? Flow.Kinds.DECLARING : Flow.Kinds.drawUndeclared(random);
    Flow flow =
        Flow.draw(random, false).withKinds(kinds).withTimers(TimerFlow.draw(random, tables));
    check(seed, flow, tables, random);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void soDoPartitionsWithTimersOfTheirOwn(long seed) {
    SplittableRandom random = new SplittableRandom(seed << 8);
    List<Integer> tables =
        List.of(
            seed % 2 == 0 ? MoreTables.ENTRIES : IndexedTables.INVOICES,
            SharedTables.RATES,
            SharedTables.TOTALS);
    check(
        seed,
        Flow.draw(random, false).withTimers(TimerFlow.draw(random, tables)).withPartitions(),
        tables,
        random);
  }

  private static void check(long seed, Flow flow, List<Integer> tables, SplittableRandom random) {
    List<Verdict> expected = SerialExecutor.verdictsOf(script(seed, flow, tables, 50), flow);

    assertThat(expected).as(flow.toString()).anyMatch(verdict -> Flow.isSequel(verdict.id()));
    for (int spacing : new int[] {1, 13, 100_000}) {
      Verdict.assertSame(run(flow, tables, script(seed, flow, tables, spacing), random), expected);
    }
  }

  static LongStream seeds() {
    long first = Long.getLong("tsp.test.seed", 0);
    return LongStream.range(first, first + Long.getLong("tsp.test.seeds", 20));
  }

  private static List<Cue> script(long seed, Flow flow, List<Integer> tables, int spacing) {
    return flow.adapt(
        new Generator(seed)
            .inputs(flow.inputs(INPUTS))
            .tables(tables)
            .programs(flow.timers().equals(TimerFlow.NONE) ? 250 : 120)
            .abortPercent(4)
            .watermarkSpacing(spacing)
            .script());
  }

  private static List<Verdict> run(
      Flow flow, List<Integer> tables, List<Cue> script, SplittableRandom random) {
    FlowInterpreter functions = new FlowInterpreter(flow, INPUTS, Interpreter.Probe.NONE);
    try (TestDriver driver =
        TestDriver.builder()
            .tables(functions.tablesAt(tables))
            .functions(functions.borders().toArray(new TransactionFunction<?, ?>[0]))
            .set(TspOptions.WORKERS, random.nextInt(1, 5))
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .set(
                TspOptions.GRAPH_ABORTS,
                List.of(TspOptions.Aborts.values())
                    .get(random.nextInt(TspOptions.Aborts.values().length)))
            .set(TspOptions.CACHE_ROWS, 3)
            .set(TspOptions.WAVE_MEMORY, new MemorySize(script.size() % 3 == 0 ? 2_000 : 1 << 30))
            .build()) {
      for (Cue cue : script) {
        if (cue instanceof Cue.Send send) {
          driver.send(
              functions.borders().get(send.input()), (Program) send.event(), send.timestamp());
        } else {
          driver.watermark(((Cue.Watermark) cue).timestamp());
        }
        if (random.nextInt(200) == 0) {
          driver.restore();
        }
      }
      driver.finish();
      return functions.all().stream()
          .flatMap(function -> driver.outcomes(function).stream())
          .toList();
    }
  }
}
