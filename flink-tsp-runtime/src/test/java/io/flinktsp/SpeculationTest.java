package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Operand;
import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Operations that run ahead of earlier commits: what is redone, and what a user can see of it. */
@Timeout(120)
class SpeculationTest {
  private static final Table<String, Long> ROWS =
      Table.of("rows", String.class, Long.class).withDefault(0L);

  /** Each call of a function, as its name and the value that it got. */
  private static final List<String> CALLS = new CopyOnWriteArrayList<>();

  private static volatile CountDownLatch latch;

  @BeforeEach
  void reset() {
    CALLS.clear();
    latch = new CountDownLatch(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"EAGER", "LAZY"})
  void anAbortRedoesOnlyTheOperationsThatSawItsValue(TspOptions.Aborts aborts) {
    List<String> outcomes =
        run(
            aborts,
            (n, ops) ->
                n == 0
                    ? doomed(ops, 5)
                    : ops.modify(ROWS, "a", a -> release(note("a", a) + 1))
                        .with(ops.modify(ROWS, "c", c -> note("c", c) + 2), (a, c) -> 10 * a + c));

    assertThat(outcomes).containsExactly("REJECTED doomed", "COMMITTED 12");
    assertThat(CALLS).filteredOn(call -> call.startsWith("a")).containsExactly("a 5", "a 0");
    assertThat(CALLS).filteredOn(call -> call.startsWith("c")).containsExactly("c 0");
  }

  @ParameterizedTest
  @EnumSource(names = {"EAGER", "LAZY"})
  void withNoAbortNothingRunsTwice(TspOptions.Aborts aborts) {
    List<String> outcomes =
        run(
            aborts,
            (n, ops) ->
                ops.modify(ROWS, "a", a -> note("a", a) + 1000)
                    .ensure(a -> note("test", a) > 0, "never")
                    .map(a -> note("map", a)));

    assertThat(outcomes).containsExactly("COMMITTED 1000", "COMMITTED 2000");
    assertThat(CALLS)
        .containsExactlyInAnyOrder(
            "a 0", "test 1000", "map 1000", "a 1000", "test 2000", "map 2000");
  }

  @ParameterizedTest
  @CsvSource({
    "EAGER, exception",
    "LAZY, exception",
    "EAGER, error",
    "LAZY, error",
    "EAGER, rejection",
    "LAZY, rejection"
  })
  void aFailureOnAValueThatIsWithdrawnReachesNobody(TspOptions.Aborts aborts, String failure) {
    List<String> outcomes =
        run(
            aborts,
            (n, ops) ->
                n == 0
                    ? doomed(ops, 5)
                    : ops.modify(ROWS, "a", a -> failUnlessZero(release(note("a", a)), failure))
                        .ensure(a -> a == 0, "saw the doomed value"));

    assertThat(outcomes).containsExactly("REJECTED doomed", "COMMITTED 0");
    assertThat(CALLS).containsExactly("a 5", "a 0");
  }

  @Test
  void anErrorOnTheRightValueStillFailsTheJob() {
    assertThatThrownBy(
            () ->
                run(
                    TspOptions.Aborts.EAGER,
                    (n, ops) -> ops.modify(ROWS, "a", a -> failUnlessZero(1, "error"))))
        .isInstanceOf(StackOverflowError.class);
  }

  /** The abort is known before the second transaction starts, which only an eager one acts on. */
  @ParameterizedTest
  @CsvSource({"ISOLATED, a 0", "EAGER, a 0", "LAZY, a 5;a 0"})
  void onlyALazyAbortLeavesItsValuesStanding(TspOptions.Aborts aborts, String calls) {
    List<String> outcomes =
        run(
            aborts,
            (n, ops) ->
                n == 0
                    ? ops.writeFrom(ROWS, "b", ops.write(ROWS, "a", 5L))
                        .ensure(b -> false, "doomed")
                    : ops.modify(ROWS, "a", ops.read(ROWS, "b"), (a, b) -> note("a", a)));

    assertThat(outcomes).containsExactly("REJECTED doomed", "COMMITTED 0");
    assertThat(CALLS).containsExactly(calls.split(";"));
  }

  @Test
  void noFunctionSeesAValueThatBreaksAnInvariant() {
    Table<String, Long> solvent = ROWS.withInvariant(value -> value >= 0, "negative");
    var function =
        TransactionFunction.named("f", Integer.class)
            .preProcess((n, keys) -> keys.write(solvent, "a"))
            .operations(Types.LONG, (n, ops) -> ops.modify(solvent, "a", a -> note("a", a) - 1));

    assertThat(run(TspOptions.Aborts.LAZY, solvent, function)).containsOnly("REJECTED negative");
    assertThat(CALLS).containsExactly("a 0", "a 0");
  }

  @Test
  void aPlanWithAFieldThatChangesRunsWholeOnItsOwnThread() {
    List<String> outcomes = run(TspOptions.Aborts.LAZY, new Counting());

    assertThat(outcomes).containsExactly("REJECTED doomed", "COMMITTED 0");
    assertThat(CALLS).containsExactly("a 0");
  }

  /** The first plan can end only if the second runs ahead of it. */
  @Test
  void plansAreSplitBesideTriggersTimersAndOrderedTables() {
    Table<String, Long> ordered = Table.of("ordered", String.class, Long.class).unpartitioned();
    Table<String, Long> copied =
        Table.of("copied", String.class, Long.class)
            .withTrigger((key, before, after, tx) -> tx.put(ordered, key, after));
    var timer =
        TransactionFunction.named("timer", Integer.class)
            .preProcess((n, keys) -> keys.readAll(ordered))
            .procedure(Types.LONG, (n, tx) -> tx.get(ordered, "x"));
    var other =
        TransactionFunction.named("other", Integer.class)
            .preProcess((n, keys) -> keys.write(copied, "x").writeAll(ordered))
            .schedules(timer, Duration.ofSeconds(1))
            .procedure(
                (n, tx) -> {
                  tx.put(copied, "x", 7L);
                  tx.schedule(timer, n, Duration.ofSeconds(1));
                });
    var plans =
        planning(
            (n, ops) ->
                n == 0 ? doomed(ops, 5) : ops.modify(ROWS, "a", a -> release(note("a", a))));

    try (TestDriver driver =
        splitting(TspOptions.Aborts.LAZY)
            .tables(ROWS, ordered, copied)
            .functions(plans, other)
            .build()) {
      driver.send(plans, 0, 0);
      driver.send(other, 0, 1);
      driver.send(plans, 1, 2);
      driver.finish();

      assertThat(CALLS).containsExactly("a 5", "a 0");
      assertThat(driver.outcomes(plans))
          .extracting(Outcome::status)
          .containsExactly(Outcome.Status.REJECTED, Outcome.Status.COMMITTED);
      assertThat(driver.outcomes(timer)).extracting(Outcome::result).containsExactly(7L);
    }
  }

  /** Writes a row, and aborts only once the next transaction has seen that. */
  private static Operand<Long> doomed(Operations ops, long value) {
    return ops.writeFrom(ROWS, "b", ops.write(ROWS, "a", value))
        .ensure(b -> !awaitRelease(), "doomed");
  }

  private static long failUnlessZero(long value, String failure) {
    if (value != 0 && failure.equals("exception")) {
      throw new IllegalStateException();
    }
    if (value != 0 && failure.equals("error")) {
      throw new StackOverflowError();
    }
    return value;
  }

  private static long note(String function, long value) {
    CALLS.add(function + " " + value);
    return value;
  }

  private static long release(long value) {
    latch.countDown();
    return value;
  }

  private static boolean awaitRelease() {
    try {
      return latch.await(60, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<String> run(TspOptions.Aborts aborts, OperationPlan<Integer, Long> plan) {
    return run(aborts, ROWS, planning(plan));
  }

  private static TransactionFunction<Integer, Outcome<Integer, Long>> planning(
      OperationPlan<Integer, Long> plan) {
    return TransactionFunction.named("f", Integer.class)
        .preProcess((n, keys) -> keys.write(ROWS, "a").write(ROWS, "b").write(ROWS, "c"))
        .operations(Types.LONG, plan);
  }

  /** Runs two transactions in one wave. Any exception that reaches the user fails the test. */
  private static List<String> run(
      TspOptions.Aborts aborts,
      Table<?, ?> table,
      TransactionFunction<Integer, Outcome<Integer, Long>> function) {
    try (TestDriver driver = splitting(aborts).tables(table).functions(function).build()) {
      driver.send(function, 0, 0);
      driver.send(function, 1, 1);
      driver.finish();
      return driver.outcomes(function).stream()
          .map(o -> o.status() + " " + (o.isCommitted() ? o.result() : o.reason()))
          .toList();
    }
  }

  private static TestDriver.Builder splitting(TspOptions.Aborts aborts) {
    return TestDriver.builder()
        .set(TspOptions.WORKERS, 3)
        .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
        .set(TspOptions.GRAPH_EXPLORATION, TspOptions.Exploration.NON_STRUCTURED)
        .set(TspOptions.GRAPH_UNIT, TspOptions.Unit.OPERATION)
        .set(TspOptions.GRAPH_ABORTS, aborts)
        .set(TspOptions.FAIL_JOB_ON_EXCEPTION, true);
  }

  private static final class Counting implements OperationPlan<Integer, Long> {
    private static final long serialVersionUID = 1L;

    private transient Thread planner;

    @Override
    public Operand<Long> plan(Integer n, Operations ops) {
      planner = Thread.currentThread();
      return n == 0
          ? ops.writeFrom(ROWS, "b", ops.write(ROWS, "a", 5L)).ensure(b -> false, "doomed")
          : ops.modify(ROWS, "a", a -> note("a", a))
              .ensure(a -> planner.equals(Thread.currentThread()), "another thread");
    }
  }
}
