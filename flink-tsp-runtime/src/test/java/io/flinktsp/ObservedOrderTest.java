package io.flinktsp;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Input;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.ObservedScript;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Verdict;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The changes and reads of random programs, on tables of every kind, are the serial ones. */
@Timeout(120)
class ObservedOrderTest {
  static LongStream seeds() {
    long first = Long.getLong("tsp.test.seed", 0);
    return LongStream.range(first, first + Long.getLong("tsp.test.seeds", 24));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void anyWorkloadOnAnySettings(long seed) {
    SplittableRandom random = new SplittableRandom(~seed);
    List<Input> inputs =
        seed % 2 == 0
            ? Input.DECLARING
            : random.ints(2, 0, Input.ALL.size()).mapToObj(Input.ALL::get).toList();
    ObservedScript script =
        ObservedScript.of(
            new Generator(seed)
                .programs(400)
                .inputs(inputs)
                .keys(random.nextInt(1, 20))
                .latePercent(3)
                .watermarkSpacing(random.nextBoolean() ? 5 : 150)
                .orderKeys(any(Generator.OrderKeys.values(), random)),
            random);
    List<TransactionFunction<Program, Verdict>> functions =
        Input.functions(inputs, Interpreter.Probe.NONE, ModelTable::at);
    ConsistentRead<Long> scan = script.scan();
    ConsistentRead<Long> fold = script.fold();

    try (TestDriver driver =
        TestDriver.builder()
            .tables(ModelTable.tables(ObservedScript.TABLES))
            .functions(functions.get(0), functions.get(1))
            .changes(ModelTable.tables(script.watched()))
            .reads(scan, fold)
            .set(TspOptions.WORKERS, random.nextInt(1, 5))
            .set(TspOptions.SCHEDULE, any(TspOptions.Schedule.values(), random))
            .set(TspOptions.GRAPH_UNIT, any(TspOptions.Unit.values(), random))
            .set(TspOptions.CACHE_ROWS, random.nextBoolean() ? 2 : 1000)
            .build()) {
      for (Cue cue : script.cues()) {
        if (!(cue instanceof Cue.Send send)) {
          driver.watermark(((Cue.Watermark) cue).timestamp());
        } else if (send.event() instanceof Program program) {
          driver.send(functions.get(send.input()), program, send.timestamp());
        } else {
          driver.request(scan, (String) send.event(), send.timestamp());
        }
        if (random.nextInt(200) == 0) {
          driver.restore();
        }
      }
      driver.finish();

      script.check(
          functions.stream().flatMap(function -> driver.outcomes(function).stream()).toList(),
          table -> driver.changes(ModelTable.at(table).table()),
          driver.readings(scan),
          driver.readings(fold));
    }
  }

  private static <T> T any(T[] choices, SplittableRandom random) {
    return choices[random.nextInt(choices.length)];
  }
}
