package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimersTest {
  private static final Table<String, Long> COUNTS =
      Table.of("counts", String.class, Long.class).withDefault(0L);
  private static final Duration MONTH = Duration.ofDays(30);

  private static final TransactionFunction<String, Outcome<String, Void>> RING =
      TransactionFunction.named("ring", String.class)
          .preProcess((event, keys) -> {})
          .procedure((event, tx) -> {});

  /** Runs steps such as "set a 10", "add b 0", "cancel a" and "abort". */
  private static final TransactionFunction<String, Outcome<String, Void>> STEPS =
      TransactionFunction.named("steps", String.class)
          .preProcess((steps, keys) -> {})
          .schedules(RING, Duration.ZERO)
          .procedure(
              (steps, tx) ->
                  Stream.of(steps.split(", ")).forEach(step -> run(step.split(" "), tx)));

  private static final TransactionFunction<String, Outcome<String, Void>> LATER =
      TransactionFunction.named("later", String.class)
          .preProcess((steps, keys) -> {})
          .schedules(STEPS, Duration.ZERO)
          .schedules(RING, Duration.ZERO)
          .procedure((steps, tx) -> tx.schedule(STEPS, steps, Duration.ofMillis(10)));

  private static final TransactionFunction<String, Outcome<String, Void>> FEE =
      TransactionFunction.named("fee", String.class)
          .preProcess((account, keys) -> keys.write(COUNTS, account))
          .schedulesItself(MONTH)
          .procedure(
              (account, tx) -> {
                tx.put(COUNTS, account, tx.get(COUNTS, account) + 1);
                tx.schedule(tx.self(), account, account, MONTH);
              });

  private final TestDriver driver =
      TestDriver.builder()
          .tables(COUNTS)
          .functions(STEPS, LATER, FEE)
          .set(TspOptions.CACHE_ROWS, 3)
          .build();

  @AfterEach
  void close() {
    driver.close();
  }

  @Test
  void aNamedTimerIsReplacedAndCancelledAcrossRestores() {
    driver.send(STEPS, "set a 10, set b 10, set c 10, add d 10", 0);
    driver.watermark(0);
    driver.restore();
    driver.send(STEPS, "set a 9, cancel b, cancel d, cancel nobody", 1);
    driver.send(STEPS, "set c 1, cancel c, set c 20", 2);
    driver.watermark(2);
    driver.restore();
    driver.finish();

    assertThat(rung()).containsExactly("d at 10", "a at 10", "c at 22");
  }

  @Test
  void aTransactionThatAbortsChangesNoTimer() {
    driver.send(STEPS, "set a 10", 0);
    driver.send(STEPS, "cancel a, set b 1, abort", 5);
    driver.finish();

    assertThat(driver.outcomes(STEPS).get(1))
        .isEqualTo(Outcome.rejected("cancel a, set b 1, abort", 5, "thrown"));
    assertThat(rung()).containsExactly("a at 10");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 1000})
  void whateverComesEarlierInTheOrderCancelsATimerAtAnyWatermarkSpacing(int spacing) {
    driver.send(STEPS, "set a 10, set b 10", 0);
    driver.send(LATER, "cancel b, cancel c, add e 0", 0);
    driver.send(STEPS, "set c 10, set d 10, set f 11", 0);
    driver.send(STEPS, "cancel a", 10);
    driver.send(STEPS, "cancel d, cancel f", 11);
    LongStream.iterate(0, time -> time < 30, time -> time + spacing).forEach(driver::watermark);
    driver.finish();

    assertThat(rung()).containsExactly("b at 10", "d at 10", "e at 10");
  }

  @Test
  void manyTimersFireInTheOrderOfTimeAndThenOfScheduling() {
    Random random = new Random(1);
    List<String> expected = new ArrayList<>();
    for (int number = 0; number < 3000; number++) {
      int delay = 100 + random.nextInt(50);
      driver.send(
          STEPS, "%s t%d %d".formatted(random.nextInt(5) == 0 ? "set" : "add", number, delay), 0);
      expected.add("t" + number + " at " + delay);
    }
    driver.watermark(120);
    driver.restore();
    driver.finish();

    expected.sort(Comparator.comparing(text -> text.substring(text.indexOf(' '))));
    assertThat(rung()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFunctionThatSchedulesItselfRunsUpToTheLastEventAndTheEndComes(boolean restores) {
    driver.send(FEE, "ann", 0);
    driver.send(
        STEPS,
        "add far " + MONTH.multipliedBy(99).toMillis(),
        MONTH.multipliedBy(12).toMillis() - 1);
    if (restores) {
      driver.watermark(MONTH.multipliedBy(5).toMillis());
      driver.restore();
    }
    driver.finish();
    driver.restore();

    assertThat(driver.find(COUNTS, "ann")).contains(12L);
    assertThat(rung()).hasSize(1);
  }

  @Test
  void anEventThatCannotBeSerializedFailsTheTransactionThatSchedulesIt() {
    var pair =
        TransactionFunction.named("pair", Types.<Tuple2<Long, Long>>TUPLE(Types.LONG, Types.LONG))
            .procedure((event, tx) -> {});
    var poison =
        TransactionFunction.named("poison", Long.class)
            .schedules(pair, Duration.ZERO)
            .procedure(
                Boolean.class,
                (event, tx) ->
                    catchThrowable(() -> tx.schedule(pair, Tuple2.of(event, null), MONTH)) != null);
    try (TestDriver other = TestDriver.builder().tables(COUNTS).functions(poison).build()) {
      other.send(poison, 1L, 0);
      other.watermark(0);
      other.restore();

      assertThat(other.outcomes(poison).get(0).exception())
          .hasMessageContaining("'pair' was scheduled with an event that cannot be serialized");
    }
  }

  @Test
  void misuseFailsTheTransactionByName() {
    var misuse =
        TransactionFunction.named("misuse", Integer.class)
            .cancels(RING)
            .procedure(
                (kind, tx) -> {
                  switch (kind) {
                    case 0 -> tx.schedule(RING, "a", MONTH);
                    case 1 -> tx.schedule(tx.self(), 1, MONTH);
                    case 2 -> tx.cancel(FEE, "a");
                    default -> tx.cancel(RING, null);
                  }
                });
    try (TestDriver other = TestDriver.builder().tables(COUNTS).functions(misuse).build()) {
      IntStream.range(0, 4).forEach(kind -> other.send(misuse, kind, kind));
      other.finish();

      assertThat(other.outcomes(misuse))
          .extracting(outcome -> outcome.exception().getMessage())
          .containsExactly(
              "The function 'ring' was scheduled by one that has only cancels() for it",
              "The function 'misuse' was scheduled by itself, but lacks schedulesItself()",
              "The function 'fee' was cancelled by one that lacks schedules() for it",
              "The function 'ring' was given a timer's name that is null or longer than 65536 characters");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> TransactionFunction.named("spin", Long.class).schedulesItself(Duration.ZERO))
        .withMessageContaining("at least a millisecond");
  }

  @Test
  void anAbortThatAnyStepThrowsIsARejection() {
    Table<String, Long> guarded = COUNTS.withTrigger((key, before, after, tx) -> refuse("trigger"));
    var function =
        TransactionFunction.named("f", String.class)
            .preProcess(
                (where, keys) ->
                    keys.write(guarded, where.equals("pre-process") ? refuse(where) : "a"))
            .procedure(
                (where, tx) ->
                    tx.put(guarded, where.equals("procedure") ? refuse(where) : "a", 1L));
    try (TestDriver other =
        TestDriver.builder()
            .tables(guarded)
            .functions(function)
            .set(TspOptions.FAIL_JOB_ON_EXCEPTION, true)
            .build()) {
      List<String> places = List.of("pre-process", "procedure", "trigger");
      places.forEach(where -> other.send(function, where, 1));
      other.finish();

      assertThat(other.outcomes(function))
          .isEqualTo(places.stream().map(where -> Outcome.rejected(where, 1, where)).toList());
      assertThat(other.find(guarded, "a")).isEmpty();
    }
  }

  private List<String> rung() {
    return driver.outcomes(RING).stream()
        .map(outcome -> outcome.event() + " at " + outcome.timestamp())
        .toList();
  }

  private static String refuse(String reason) {
    throw new AbortException(reason);
  }

  private static void run(String[] step, Transaction tx) {
    switch (step[0]) {
      case "set" -> tx.schedule(RING, step[1], step[1], Duration.ofMillis(Long.parseLong(step[2])));
      case "add" -> tx.schedule(RING, step[1], Duration.ofMillis(Long.parseLong(step[2])));
      case "cancel" -> tx.cancel(RING, step[1]);
      default -> refuse("thrown");
    }
  }
}
