package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinktsp.api.Operand;
import io.flinktsp.api.Operation;
import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Outcome.Status;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules of both styles. Ann has 10 and may be written, Bob has 20 and may be read. */
class StateAccessTest {
  private static final Table<int[], String> NOTES = Table.of("notes", int[].class, String.class);
  private static final Table<String, Long> FOREIGN = Table.of("foreign", String.class, Long.class);
  private static final AtomicReference<Transaction> KEPT = new AtomicReference<>();

  private static final TransactionFunction.Declared<String> DECLARED =
      TransactionFunction.named("f", String.class)
          .preProcess(
              (event, keys) ->
                  keys.write(ACCOUNTS, "ann").read(ACCOUNTS, "bob").read(NOTES, new int[] {1, 2}));

  private interface Access extends Consumer<Transaction>, Serializable {}

  static Stream<Arguments> misuses() {
    return Stream.of(
        misuse(tx -> tx.get(ACCOUNTS, "eve"), "accounts", "eve", "did not declare"),
        misuse(tx -> tx.find(NOTES, new int[] {2, 1}), "notes", "[2, 1]", "did not declare"),
        misuse(tx -> tx.put(ACCOUNTS, "eve", 1L), "accounts", "eve", "did not declare"),
        misuse(tx -> tx.put(ACCOUNTS, "bob", 1L), "accounts", "bob", "for reading"),
        misuse(tx -> tx.delete(ACCOUNTS, "bob"), "accounts", "bob", "for reading"),
        misuse(tx -> tx.put(ACCOUNTS, "ann", null), "accounts", "ann", "null"),
        misuse(tx -> tx.get(ACCOUNTS, null), "accounts", "null"),
        misuse(tx -> tx.put(FOREIGN, "ann", 1L), "foreign", "tables()"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("misuses")
  void aRowUsedAgainstItsDeclarationFailsTheTransactionEvenIfCaught(Access access, String[] words) {
    Outcome<String, Long> outcome =
        procedure(
            (event, tx) -> {
              tx.put(ACCOUNTS, "ann", 99L);
              assertThat(catchThrowable(() -> access.accept(tx))).isNotNull();
              return 0L;
            });

    assertThat(outcome.status()).isEqualTo(Status.FAILED);
    assertThat(outcome.exception()).hasMessageContainingAll(words);
  }

  @Test
  void aMissingRowWithNoDefaultSaysWhatToDo() {
    assertThat(procedure((event, tx) -> (long) tx.get(NOTES, new int[] {1, 2}).length()).reason())
        .contains("NoSuchElementException", "notes", "[1, 2]", "find");
  }

  @Test
  void theFirstAbortStands() {
    Outcome<String, Long> outcome =
        procedure(
            (event, tx) -> {
              tx.abort("first");
              tx.put(ACCOUNTS, "ann", -1L);
              tx.abort("second");
              throw new IllegalStateException();
            });

    assertThat(outcome).isEqualTo(Outcome.rejected("event", 7, "first"));
  }

  @Test
  void anInvariantMayBeBrokenOnTheWay() {
    Outcome<String, Long> outcome =
        procedure(
            (event, tx) -> {
              tx.put(ACCOUNTS, "ann", -1L);
              tx.put(ACCOUNTS, "ann", tx.get(ACCOUNTS, "ann") + tx.timestamp());
              return tx.get(ACCOUNTS, "ann");
            });

    assertThat(outcome.result()).isEqualTo(6);
  }

  @Test
  void aTransactionIsUselessAfterItsProcedure() {
    procedure(
        (event, tx) -> {
          KEPT.set(tx);
          return null;
        });

    assertThatThrownBy(() -> KEPT.get().put(ACCOUNTS, "ann", 1L)).hasMessageContaining("after");
  }

  @Test
  void operationsSeeTheWritesListedBeforeThem() {
    Outcome<String, Long> outcome =
        operations(
            (event, ops) -> {
              Operand<Long> before = ops.read(ACCOUNTS, "ann");
              ops.modify(ACCOUNTS, "ann", ops.read(ACCOUNTS, "bob"), Long::sum);
              return ops.all(List.of(before, ops.read(ACCOUNTS, "ann")))
                  .map(both -> both.get(0) * 100 + both.get(1));
            });

    assertThat(outcome.result()).isEqualTo(1030);
  }

  @Test
  void theFirstFalseConditionRejectsAndNothingAfterItRuns() {
    Outcome<String, Long> outcome =
        operations(
            (event, ops) -> {
              Operand<Long> bob = ops.read(ACCOUNTS, "bob");
              ops.write(ACCOUNTS, "ann", 99L);
              return ops.modify(ACCOUNTS, "ann", old -> Math.floorDiv(old, old - 99))
                  .ensure(value -> false, "after")
                  .require(bob, value -> value == 20, "holds")
                  .require(bob, value -> value < 20, "first")
                  .require(bob, value -> value > 20, "second");
            });

    assertThat(outcome).isEqualTo(Outcome.rejected("event", 7, "first"));
  }

  @Test
  void aConditionWrittenInPlaceSeesTheRowsBeforeItsOperation() {
    var outcome =
        operations(
            (event, ops) ->
                ops.write(ACCOUNTS, "ann", 1L)
                    .require(
                        ops.read(ACCOUNTS, "ann").map(old -> old + 1),
                        old -> old != 2,
                        "saw the write"));

    assertThat(outcome).isEqualTo(Outcome.committed("event", 7, 1L));
  }

  @Test
  void misusedOperationsFailWithAdvice() {
    Map<String, OperationPlan<String, Long>> plans =
        Map.of(
            "cannot depend on",
            (event, ops) -> {
              Operation<Long> write = ops.write(ACCOUNTS, "ann", 1L);
              return write.require(ops.write(ACCOUNTS, "ann", 2L), value -> true, "never");
            },
            "only while plan() runs",
            (event, ops) -> ops.constant(1L).map(one -> (long) ops.constant(one).hashCode()),
            "must come from this event's Operations",
            (event, ops) -> null);

    plans.forEach((advice, plan) -> assertThat(operations(plan).reason()).contains(advice));
  }

  private static Arguments misuse(Access access, String... words) {
    return Arguments.of(access, words);
  }

  private static Outcome<String, Long> procedure(Procedure<String, Long> procedure) {
    return run(DECLARED.procedure(Types.LONG, procedure));
  }

  private static Outcome<String, Long> operations(OperationPlan<String, Long> plan) {
    return run(DECLARED.operations(Types.LONG, plan));
  }

  /** Runs one event, and checks that it changed no row unless it committed. */
  private static Outcome<String, Long> run(TransactionFunction<String, Outcome<String, Long>> f) {
    try (TestDriver driver = TestDriver.builder().tables(ACCOUNTS, NOTES).functions(f).build()) {
      driver.put(ACCOUNTS, "ann", 10L);
      driver.put(ACCOUNTS, "bob", 20L);
      driver.send(f, "event", 7);
      driver.finish();
      Outcome<String, Long> outcome = driver.outcomes(f).get(0);
      if (!outcome.isCommitted()) {
        assertThat(driver.find(ACCOUNTS, "ann")).contains(10L);
      }
      assertThat(driver.find(ACCOUNTS, "bob")).contains(20L);
      assertThat(driver.find(ACCOUNTS, "eve")).isEmpty();
      return outcome;
    }
  }
}
