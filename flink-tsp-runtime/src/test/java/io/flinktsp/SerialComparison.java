package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Schedule;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Input;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;

/** Plays a script on the test driver and on the serial executor. */
final class SerialComparison {
  record Settings(int workers, Schedule schedule, int cacheRows, int restores) {}

  private SerialComparison() {}

  /** Compares the two after each restore and at the end, and returns the verdicts. */
  static List<Verdict> check(
      Generator generator,
      List<Input> inputs,
      Probe probe,
      Settings settings,
      UnaryOperator<TestDriver.Builder> more) {
    List<TransactionFunction<Program, Verdict>> functions =
        Input.functions(inputs, probe, ModelTable::at);
    List<Cue> script = generator.script();
    SerialExecutor oracle = new SerialExecutor();
    try (TestDriver driver =
        more.apply(TestDriver.builder())
            .tables(ModelTable.tables(generator.tables()))
            .functions(functions.toArray(new TransactionFunction<?, ?>[0]))
            .set(TspOptions.WORKERS, settings.workers())
            .set(TspOptions.SCHEDULE, settings.schedule())
            .set(TspOptions.CACHE_ROWS, settings.cacheRows())
            .set(TspOptions.CACHE_MEMORY, new MemorySize(script.size() % 5 == 0 ? 2_000 : 1 << 30))
            .set(TspOptions.WAVE_MEMORY, new MemorySize(script.size() % 4 == 0 ? 2_000 : 1 << 30))
            .set(TspOptions.GROUPING, List.of(TspOptions.Grouping.values()).get(script.size() % 3))
            .build()) {
      int stop = script.size() / (settings.restores() + 1) + 1;
      for (int at = 0; at < script.size(); at++) {
        oracle.play(script.get(at));
        if (script.get(at) instanceof Cue.Send send) {
          driver.send(functions.get(send.input()), (Program) send.event(), send.timestamp());
        } else {
          driver.watermark(((Cue.Watermark) script.get(at)).timestamp());
        }
        if ((at + 1) % stop == 0) {
          driver.restore();
          compare(driver, functions, oracle, generator);
        }
      }
      driver.finish();
      oracle.play(new Cue.Watermark(Long.MAX_VALUE));
      return compare(driver, functions, oracle, generator);
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(generator + "; " + inputs + "; " + settings + ": " + e, e);
    }
  }

  private static List<Verdict> compare(
      TestDriver driver,
      List<TransactionFunction<Program, Verdict>> functions,
      SerialExecutor oracle,
      Generator generator) {
    List<Verdict> verdicts = functions.stream().flatMap(f -> driver.outcomes(f).stream()).toList();
    Verdict.assertSame(verdicts, oracle.verdicts());
    for (int table : generator.tables()) {
      int keys = generator.keysOf(table);
      assertThat(rowsOf(driver, ModelTable.at(table), keys))
          .as("the rows of table %d", table)
          .isEqualTo(IntStream.range(0, keys).mapToObj(key -> oracle.row(table, key)).toList());
    }
    return verdicts;
  }

  private static <K, V> List<Long> rowsOf(TestDriver driver, ModelTable<K, V> model, int keys) {
    return IntStream.range(0, keys)
        .mapToObj(key -> model.numberOrMissing(driver.find(model.table(), model.key(key))))
        .toList();
  }
}
