package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Batching;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Operand;
import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each way in which a function can reach an object, and that a change to it stays its own. */
class IsolationTest {
  /** Goes to Kryo, whose own copy of it has the very same list. */
  record Notes(List<String> lines) implements Serializable {
    static Notes of(String... lines) {
      return new Notes(new ArrayList<>(List.of(lines)));
    }

    Notes add(String line) {
      lines.add(line);
      return this;
    }

    Notes reset(String line) {
      lines.clear();
      return add(line);
    }
  }

  private static final TypeInformation<Notes> NOTES = TypeInformation.of(Notes.class);
  private static final Table<String, Notes> ROWS =
      Table.of("rows", Types.STRING, NOTES).withDefault(Notes.of());

  @Test
  void aReusedResultShowsItsOwnTransaction() {
    Notes reused = Notes.of();
    var function = declared("f").procedure(NOTES, (event, tx) -> reused.reset(event));

    assertThat(results(run(function, "a", "b"))).containsExactly(Notes.of("a"), Notes.of("b"));
  }

  @Test
  void soDoesOneInABatch() {
    Notes reused = Notes.of();
    var function =
        declared("f")
            .batched(Batching.byCount(2, Duration.ofDays(1)))
            .procedure(NOTES, (event, tx) -> reused.reset(event));

    assertThat(results(run(function, "a", "b"))).containsExactly(Notes.of("a"), Notes.of("b"));
  }

  @Test
  void soDoesAReusedRecordOfPostProcess() {
    Notes reused = Notes.of();
    var function =
        declared("f")
            .procedure((event, tx) -> {})
            .postProcess(NOTES, outcome -> reused.reset(outcome.event()));

    assertThat(run(function, "a", "b")).containsExactly(Notes.of("a"), Notes.of("b"));
  }

  @Test
  void aRetryGetsTheFirstResultAsItWasReturned() {
    Notes reused = Notes.of();
    var function =
        declared("f")
            .idempotent(event -> event, event -> "", Duration.ofDays(1))
            .procedure(NOTES, (event, tx) -> reused.reset(event))
            .postProcess(NOTES, outcome -> outcome.first().result().add("seen"));

    assertThat(run(function, "a", "b", "a", "a"))
        .extracting(notes -> String.join(" ", notes.lines()))
        .containsExactly("a seen", "b seen", "a seen", "a seen");
  }

  @Test
  void anEventThatAStepHoldsOnToCannotChangeItsOutcome() {
    List<Notes> declared = new ArrayList<>();
    List<Notes> run = new ArrayList<>();
    var function =
        TransactionFunction.named("f", NOTES)
            .preProcess((event, keys) -> spoilEarlier(declared, event))
            .procedure((event, tx) -> spoilEarlier(run, event));

    assertThat(run(function, Notes.of("a"), Notes.of("b")))
        .extracting(Outcome::event)
        .containsExactly(Notes.of("a"), Notes.of("b"));
  }

  @Test
  void emittedAndScheduledEventsAreTakenAsTheyAre() {
    List<Notes> declared = new ArrayList<>();
    var next = TransactionFunction.named("next", NOTES).interior().procedure((event, tx) -> {});
    var later =
        TransactionFunction.named("later", NOTES)
            .preProcess((event, keys) -> spoilEarlier(declared, event))
            .procedure((event, tx) -> {});
    var function =
        declared("f")
            .triggers(next)
            .schedules(later, Duration.ofDays(1))
            .procedure(
                (event, tx) -> {
                  Notes notes = Notes.of(event);
                  tx.emit(next, notes);
                  tx.schedule(later, notes, Duration.ofDays(1));
                  notes.add("too late");
                });

    try (TestDriver driver = TestDriver.builder().tables(ROWS).functions(function).build()) {
      send(driver, function, "a", "b");

      for (var sequel : List.of(next, later)) {
        assertThat(driver.outcomes(sequel))
            .extracting(Outcome::event)
            .containsExactly(Notes.of("a"), Notes.of("b"));
      }
    }
  }

  @Test
  void triggersInvariantsScansAndReadsCannotChangeARow() {
    Table<String, Notes> table =
        Table.of("whole", Types.STRING, NOTES)
            .unpartitioned()
            .withInvariant(notes -> notes.add("invariant") != null, "never")
            .withTrigger((key, before, after, tx) -> spoil(before, after))
            .withTrigger(
                (key, before, after, tx) -> {
                  if (after.lines().size() > 1) {
                    tx.abort("saw what the first trigger did");
                  }
                });
    var function =
        TransactionFunction.named("f", String.class)
            .preProcess((event, keys) -> keys.writeAll(table))
            .procedure(
                (event, tx) -> {
                  tx.put(table, "k", Notes.of(event));
                  tx.scan(table).forEach(row -> spoil(row.getValue()));
                });
    var read = ConsistentRead.scan("read", NOTES).over(table, (key, notes) -> notes.add("read"));

    try (TestDriver driver =
        TestDriver.builder().tables(table).functions(function).changes(table).reads(read).build()) {
      driver.request(read, "now", 10);
      send(driver, function, "a", "b");

      assertThat(driver.find(table, "k")).contains(Notes.of("b"));
      assertThat(driver.changes(table))
          .extracting(change -> change.before() + " " + change.after())
          .containsExactly("null " + Notes.of("a"), Notes.of("a") + " " + Notes.of("b"));
    }
  }

  @Test
  void aFoldMayReuseWhatItMapsTo() {
    Notes reused = Notes.of();
    var read =
        ConsistentRead.fold("read", NOTES, (all, one) -> all.add(one.lines().get(0)))
            .over(ROWS, (key, notes) -> reused.reset(key));
    var function = declared("f").procedure((event, tx) -> {});

    try (TestDriver driver =
        TestDriver.builder().tables(ROWS).functions(function).reads(read).build()) {
      List.of("a", "b", "c").forEach(key -> driver.put(ROWS, key, Notes.of()));
      driver.request(read, "now", 1);
      driver.finish();

      Reading<Notes> answer = driver.readings(read).get(0);
      assertThat(answer.value().lines()).containsExactlyInAnyOrder("a", "b", "c");
    }
  }

  @Test
  void aWindowKeepsItsTuplesAsTheyWereAppended() {
    SlidingWindow<Notes> window =
        SlidingWindow.ofCount("window", NOTES, 2, 1)
            .withTrigger((entered, left, tx) -> entered.forEach(IsolationTest::spoil));
    var function =
        declared("f")
            .owns(window)
            .procedure(
                Types.LIST(NOTES),
                (event, tx) -> {
                  Notes notes = Notes.of(event);
                  tx.append(window, notes);
                  spoil(notes);
                  tx.contents(window).forEach(IsolationTest::spoil);
                  return tx.contents(window);
                });

    assertThat(run(function, "a", "b").get(1).result())
        .containsExactly(Notes.of("a"), Notes.of("b"));
  }

  @Test
  void aValueThatKryoCannotReadBackIsIsolatedToo() {
    List<String> backing = new ArrayList<>();
    var function =
        declared("f")
            .procedure(
                Types.STRING,
                (event, tx) -> {
                  String found = tx.get(ROWS, "a").lines().toString();
                  backing.add(event);
                  tx.put(ROWS, "a", new Notes(Collections.unmodifiableList(backing)));
                  backing.add("too late");
                  return found;
                });

    assertThat(results(run(function, "a", "b"))).containsExactly("[]", "[a]");
  }

  @ParameterizedTest
  @EnumSource
  void aFunctionThatRunsAgainGetsItsOperandUnchanged(TspOptions.Aborts aborts) {
    OperationPlan<String, Notes> plan =
        (event, ops) -> {
          if (event.equals("doomed")) {
            ops.write(ROWS, "a", Notes.of(event));
            return ops.writeFrom(ROWS, "c", ops.read(ROWS, "a")).ensure(notes -> false, event);
          }
          return ops.read(ROWS, "b")
              .with(ops.constant(Notes.of()), (b, constant) -> b.add("" + constant.add("c").lines))
              .with(ops.read(ROWS, "a"), (b, a) -> b.add("" + a.lines));
        };
    OperationPlan<String, Notes> noConstant =
        (event, ops) ->
            event.equals("doomed")
                ? plan.plan(event, ops)
                : ops.read(ROWS, "b").with(ops.read(ROWS, "a"), (b, a) -> b.add("" + a.lines));

    assertThat(runSplit(aborts, plan, "doomed", "next")).containsExactly(Notes.of("[c]", "[]"));
    assertThat(runSplit(aborts, noConstant, "doomed", "next")).containsExactly(Notes.of("[]"));
  }

  @ParameterizedTest
  @EnumSource
  void theReadersOfOneOperandSeeItInTheOrderOfTheList(TspOptions.Aborts aborts) {
    OperationPlan<String, Notes> plan =
        (event, ops) -> {
          Operand<Notes> shared = ops.read(ROWS, "a");
          Operand<Notes> unused = shared.map(notes -> notes.add(event));
          ops.writeFrom(ROWS, "b", shared);
          return ops.read(ROWS, "b");
        };

    assertThat(runSplit(aborts, plan, "x", "y")).containsExactly(Notes.of("x"), Notes.of("y"));
  }

  private static void spoilEarlier(List<Notes> earlier, Notes event) {
    earlier.forEach(IsolationTest::spoil);
    earlier.add(event);
  }

  private static void spoil(Notes... all) {
    for (Notes notes : all) {
      if (notes != null) {
        notes.add("spoilt");
      }
    }
  }

  private static TransactionFunction.Declared<String> declared(String name) {
    return TransactionFunction.named(name, String.class)
        .preProcess((event, keys) -> keys.write(ROWS, "a").write(ROWS, "b").write(ROWS, "c"));
  }

  private static <R> List<R> results(List<? extends Outcome<?, R>> outcomes) {
    return outcomes.stream().<R>map(Outcome::result).filter(Objects::nonNull).toList();
  }

  private static List<Notes> runSplit(
      TspOptions.Aborts aborts, OperationPlan<String, Notes> plan, String... events) {
    var function = declared("f").operations(NOTES, plan);
    try (TestDriver driver =
        TestDriver.builder()
            .tables(ROWS)
            .functions(function)
            .set(TspOptions.WORKERS, 2)
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .set(TspOptions.GRAPH_UNIT, TspOptions.Unit.OPERATION)
            .set(TspOptions.GRAPH_EXPLORATION, TspOptions.Exploration.BREADTH_FIRST)
            .set(TspOptions.GRAPH_ABORTS, aborts)
            .build()) {
      send(driver, function, events);
      return results(driver.outcomes(function));
    }
  }

  @SafeVarargs
  private static <IN, OUT> List<OUT> run(TransactionFunction<IN, OUT> function, IN... events) {
    try (TestDriver driver =
        TestDriver.builder().tables(ROWS).functions(function).set(TspOptions.WORKERS, 1).build()) {
      send(driver, function, events);
      return driver.outcomes(function);
    }
  }

  /** Runs the events in one wave. */
  @SafeVarargs
  private static <IN> void send(
      TestDriver driver, TransactionFunction<IN, ?> function, IN... events) {
    for (int index = 0; index < events.length; index++) {
      driver.send(function, events[index], index);
    }
    driver.finish();
  }
}
