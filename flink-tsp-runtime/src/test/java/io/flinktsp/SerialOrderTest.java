package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.SerialComparison.Settings;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Schedule;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Generator.OrderKeys;
import io.flinktsp.oracle.Input;
import io.flinktsp.oracle.Interpreter.Phase;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.MoreTables;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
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

  /** Leaves stretches between the undeclared transactions that are long enough for the workers. */
  private static final List<Input> MOSTLY_DECLARING =
      IntStream.range(0, 12)
          .mapToObj(at -> at == 0 ? Input.PROCEDURE.undeclared() : Input.DECLARING.get(at % 2))
          .toList();

  /** Mostly plain ones, so that some plans are split and others beside them are not. */
  private static final List<Integer> MIXED_TABLES =
      List.of(0, 1, 2, 3, 5, 7, MoreTables.ENTRIES, MoreTables.STOCK, MoreTables.GUARDED);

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

  static LongStream fewerSeeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + Long.getLong("tsp.test.seeds", 48));
  }

  /** Any 72 seeds in a row cover every mix of workers, schedule and styles. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void anyWorkloadOnAnySettings(long seed) {
    SplittableRandom random = new SplittableRandom(~seed);
    List<Input> styles =
        List.of(Input.DECLARING, List.of(Input.PROCEDURE), List.of(Input.OPERATIONS))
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

  /** Any 12 seeds in a row cover every mix of schedule and inputs. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("fewerSeeds")
  void partitionsRangesAndUndeclaredFunctionsOnAnySettings(long seed) {
    SplittableRandom random = new SplittableRandom(~seed);
    List<Input> inputs =
        List.of(Input.DECLARING, Input.ALL, MOSTLY_DECLARING, List.of(Input.PROCEDURE.undeclared()))
            .get(Math.floorMod(seed, 4));
    Generator generator =
        new Generator(seed)
            .programs(300)
            .inputs(inputs)
            .tables(
                Stream.of(
                        random.nextInt(ModelTable.indexes().size()),
                        random.nextInt(ModelTable.indexes().size()),
                        random.nextInt(MoreTables.ENTRIES, MoreTables.STOCK + 1))
                    .distinct()
                    .toList())
            .keys(pick(random, 2, 12, 60, 400))
            .hotPercent(pick(random, 0, 20))
            .abortPercent(pick(random, 0, 10, 50))
            .latePercent(pick(random, 0, 0, 10))
            .programsPerTimestamp(pick(random, 1, 4, 100))
            .watermarkSpacing(pick(random, 1, 7, 60, 10_000))
            .orderKeys(List.of(OrderKeys.values()).get(random.nextInt(3)));
    Settings settings =
        new Settings(
            random.nextInt(1, 6),
            List.of(Schedule.values()).get(Math.floorMod(seed, 3)),
            pick(random, 1, 8, 100_000),
            pick(random, 0, 3));
    check(generator, inputs, settings);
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
      List<Input> styles =
          random.nextBoolean() ? Input.DECLARING : List.of(Input.OPERATIONS, Input.OPERATIONS);
      if ((round + index / 4) % 2 == 1) {
        generator.inputs(styles).tables(MIXED_TABLES);
      }
      int workers = new int[] {2, 3, 7, 16}[(round + index) % 4];
      SerialComparison.check(
          generator,
          styles,
          STALL,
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
    check(generator, Input.DECLARING, new Settings(4, schedule, 500, 1));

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
    check(generator, List.of(Input.PROCEDURE), new Settings(3, Schedule.GRAPH, 100, 3));
  }

  @Test
  void whereWatermarksFallChangesNothing() {
    List<Verdict> unpunctuated =
        SerialExecutor.verdictsOf(
            new Generator(FIRST_SEED).watermarkSpacing(Integer.MAX_VALUE).script());
    for (int spacing : new int[] {1, 2, 13, 101}) {
      Generator generator = new Generator(FIRST_SEED).watermarkSpacing(spacing);
      Verdict.assertSame(
          check(generator, Input.DECLARING, new Settings(2, Schedule.GRAPH, 10, 0)), unpunctuated);
    }
  }

  private static List<Verdict> check(Generator generator, List<Input> inputs, Settings settings) {
    return SerialComparison.check(generator, inputs, STALL, settings, builder -> builder);
  }

  private static int pick(SplittableRandom random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
