package io.flinktsp;

import org.apache.flink.configuration.MemorySize;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Schedule;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Generator.OrderKeys;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.Interpreter.Phase;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.Interpreter.Style;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random programs end as they do in the serial executor, outcome by outcome and row by row. To look
 * further, or to repeat one seed, set {@code -Dtsp.test.seed=FIRST -Dtsp.test.seeds=COUNT}.
 */
@Timeout(120)
class SerialOrderTest {
  private static final long FIRST_SEED = Long.getLong("tsp.test.seed", 0);
  private static final List<Style> BOTH_STYLES = List.of(Style.values());
  private static final AtomicInteger RUN_BY_HELPERS = new AtomicInteger();

  /** Stalls some transactions, so that others overtake them even on a single core. */
  private static final Probe STALL =
      (phase, program) -> {
        if (phase == Phase.STATE_ACCESS) {
          if (WorkerThreads.isCurrent()) {
            RUN_BY_HELPERS.incrementAndGet();
          }
          if (program.id() % 16 == 0) {
            LockSupport.parkNanos(100_000);
          }
        }
      };

  @BeforeEach
  void resetCount() {
    RUN_BY_HELPERS.set(0);
  }

  static LongStream seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + Long.getLong("tsp.test.seeds", 96));
  }

  /** Any 72 seeds in a row cover every mix of workers, schedule and styles. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void anyWorkloadOnAnySettings(long seed) {
    SplittableRandom random = new SplittableRandom(~seed);
    List<Style> styles =
        List.of(BOTH_STYLES, List.of(Style.PROCEDURE), List.of(Style.OPERATIONS))
            .get(Math.floorMod(seed / 24, 3));
    Generator generator =
        new Generator(seed)
            .programs(600)
            .inputs(styles.size())
            .keys(pick(random, 1, 5, 30, 300))
            .hotPercent(pick(random, 0, 20, 90))
            .abortPercent(pick(random, 0, 10, 50, 90))
            .latePercent(pick(random, 0, 0, 10))
            .disorder(pick(random, 0, 3, 50, 1000))
            .programsPerTimestamp(pick(random, 1, 4, 100))
            .watermarkSpacing(pick(random, 1, 7, 60, 200, 10_000))
            .orderKeys(List.of(OrderKeys.values()).get(random.nextInt(3)));
    Settings settings =
        new Settings(
            1 + Math.floorMod(seed, 8),
            List.of(Schedule.values()).get(Math.floorMod(seed, 3)),
            pick(random, 1, 8, 100_000),
            pick(random, 0, 3));
    check(generator, styles, settings);
  }

  static Stream<Arguments> combinations() {
    List<Arguments> all = new ArrayList<>();
    for (TspOptions.Exploration exploration : TspOptions.Exploration.values()) {
      for (TspOptions.Unit unit : TspOptions.Unit.values()) {
        for (TspOptions.Aborts aborts : TspOptions.Aborts.values()) {
          all.add(Arguments.of(exploration, unit, aborts, all.size()));
        }
      }
    }
    return all.stream();
  }

  @ParameterizedTest(name = "{0}, {1}, {2}")
  @MethodSource("combinations")
  void everyGraphScheduleAtAnyAbortRatio(
      TspOptions.Exploration exploration,
      TspOptions.Unit unit,
      TspOptions.Aborts aborts,
      int index) {
    int[] abortPercents = {0, 10, 50, 90};
    for (int round = 0; round < Integer.getInteger("tsp.test.rounds", 4); round++) {
      long seed = FIRST_SEED + 1000L * round + index;
      SplittableRandom random = new SplittableRandom(seed);
      Generator generator =
          new Generator(seed)
              .programs(800)
              .keys(pick(random, 2, 30, 300, 3000))
              .hotPercent(pick(random, 0, 20, 90))
              .abortPercent(abortPercents[round % 4])
              .watermarkSpacing(pick(random, 20, 400));
      List<Style> styles =
          random.nextBoolean() ? BOTH_STYLES : List.of(Style.OPERATIONS, Style.OPERATIONS);
      int workers = new int[] {2, 3, 7, 16}[(round + index) % 4];
      check(
          generator,
          styles,
          new Settings(workers, Schedule.GRAPH, 100_000, 0),
          builder ->
              builder
                  .set(TspOptions.GRAPH_EXPLORATION, exploration)
                  .set(TspOptions.GRAPH_UNIT, unit)
                  .set(TspOptions.GRAPH_ABORTS, aborts));
    }
    assertThat(RUN_BY_HELPERS).hasPositiveValue();
  }

  @ParameterizedTest
  @EnumSource
  void oneWatermarkMayReleaseMoreThanAWaveHolds(Schedule schedule) {
    Generator generator =
        new Generator(FIRST_SEED)
            .programs(10_000)
            .keys(700)
            .disorder(2_000)
            .watermarkSpacing(Integer.MAX_VALUE)
            .orderKeys(OrderKeys.FEW);
    check(generator, BOTH_STYLES, new Settings(4, schedule, 500, 1));

    assertThat(RUN_BY_HELPERS.get() > 0).as("helpers ran").isEqualTo(schedule != Schedule.SERIAL);
  }

  @Test
  void tiesKeepTheirArrivalOrderAcrossBundlesAndRestores() {
    Generator generator =
        new Generator(FIRST_SEED)
            .programs(4_000)
            .inputs(1)
            .disorder(0)
            .programsPerTimestamp(4_000)
            .watermarkSpacing(Integer.MAX_VALUE)
            .orderKeys(OrderKeys.NONE);
    check(generator, List.of(Style.PROCEDURE), new Settings(3, Schedule.GRAPH, 100, 3));
  }

  @Test
  void whereWatermarksFallChangesNothing() {
    List<Verdict> unpunctuated =
        SerialExecutor.verdictsOf(
            new Generator(FIRST_SEED).watermarkSpacing(Integer.MAX_VALUE).script());
    for (int spacing : new int[] {1, 2, 13, 101}) {
      Generator generator = new Generator(FIRST_SEED).watermarkSpacing(spacing);
      Verdict.assertSame(
          check(generator, BOTH_STYLES, new Settings(2, Schedule.GRAPH, 10, 0)), unpunctuated);
    }
  }

  /** A generator whose programs all failed would let the tests above pass on any engine. */
  @Test
  void programsEndInEveryWayAndMostCommit() {
    List<Verdict> verdicts =
        SerialExecutor.verdictsOf(new Generator(0).programs(5_000).latePercent(2).script());
    Map<Status, List<String>> details =
        verdicts.stream()
            .collect(
                Collectors.groupingBy(
                    Verdict::status, Collectors.mapping(Verdict::detail, Collectors.toList())));

    assertThat(details.get(Status.COMMITTED)).hasSizeGreaterThan(3_000);
    assertThat(details.get(Status.LATE)).isNotEmpty();
    assertThat(details.get(Status.REJECTED))
        .contains(ModelTable.UNLUCKY)
        .anyMatch(reason -> reason.contains("REQUIRE"))
        .anyMatch(reason -> reason.contains("ENSURE"));
    assertThat(details.get(Status.FAILED))
        .contains(
            "IOException",
            "TimeoutException",
            "ArithmeticException",
            "NoSuchElementException",
            "IllegalArgumentException");
  }

  /** Plays the script on both sides, compares at some points and the end, and returns verdicts. */
  private static List<Verdict> check(Generator generator, List<Style> styles, Settings settings) {
    return check(generator, styles, settings, builder -> builder);
  }

  private static List<Verdict> check(
      Generator generator,
      List<Style> styles,
      Settings settings,
      UnaryOperator<TestDriver.Builder> more) {
    List<TransactionFunction<Program, Verdict>> functions =
        IntStream.range(0, styles.size())
            .mapToObj(input -> Interpreter.function("input " + input, styles.get(input), STALL))
            .toList();
    List<Cue> script = generator.script();
    SerialExecutor oracle = new SerialExecutor();
    try (TestDriver driver =
        more.apply(TestDriver.builder())
            .tables(ModelTable.tables())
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
      throw new AssertionError(generator + "; " + styles + "; " + settings + ": " + e, e);
    }
  }

  private static List<Verdict> compare(
      TestDriver driver,
      List<TransactionFunction<Program, Verdict>> functions,
      SerialExecutor oracle,
      Generator generator) {
    List<Verdict> verdicts = functions.stream().flatMap(f -> driver.outcomes(f).stream()).toList();
    Verdict.assertSame(verdicts, oracle.verdicts());
    for (int index = 0; index < ModelTable.ALL.size(); index++) {
      int table = index;
      int keys = generator.keysOf(table);
      assertThat(rowsOf(driver, ModelTable.ALL.get(table), keys))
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

  private static int pick(SplittableRandom random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private record Settings(int workers, Schedule schedule, int cacheRows, int restores) {}
}
