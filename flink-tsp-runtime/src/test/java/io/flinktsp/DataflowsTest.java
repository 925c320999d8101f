package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Reading;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Scans, triggers and windows by example, and the ways to misuse a dataflow. */
class DataflowsTest {
  private static final Table<String, Long> INDEX =
      Table.of("index", String.class, Long.class).unpartitioned();
  private static final SlidingWindow<Long> PAIRS = SlidingWindow.ofCount("pairs", Types.LONG, 3, 2);
  private static final TransactionFunction<Long, Outcome<Long, Void>> INTERIOR =
      TransactionFunction.named("interior", Long.class).interior().procedure((n, tx) -> {});
  private static final TransactionFunction<Long, Outcome<Long, Void>> TIMER =
      named("timer").procedure((n, tx) -> {});

  @Test
  void aScanIsInKeyOrderAndSeesTheWritesBeforeIt() {
    var scan =
        named("scan")
            .procedure(
                Types.STRING,
                (n, tx) -> {
                  List.of("b/2", "a/9", "c", "b/1").forEach(key -> tx.put(INDEX, key, n));
                  var all = tx.scan(INDEX);
                  tx.scan(INDEX, "b/", "c").forEach(row -> tx.delete(INDEX, row.getKey()));
                  return all.toList() + " " + tx.scan(INDEX).toList();
                });
    assertThat(run(scan, 7L)).containsExactly("COMMITTED [a/9=7, b/1=7, b/2=7, c=7] [a/9=7, c=7]");
  }

  @Test
  void aWindowHidesStagedTuplesAndForgetsAbortedOnes() {
    var append =
        named("append")
            .owns(PAIRS)
            .procedure(
                Types.STRING,
                (n, tx) -> {
                  tx.append(PAIRS, n);
                  return n < 0 ? tx.abort("negative") : tx.contents(PAIRS).toString();
                });
    assertThat(run(append, 1L, -1L, 2L, 3L, 4L))
        .containsExactly(
            "COMMITTED []",
            "REJECTED negative",
            "COMMITTED [1, 2]",
            "COMMITTED [1, 2]",
            "COMMITTED [2, 3, 4]");
  }

  @Test
  void aTriggerRunsInsideATransactionOfEitherStyle() {
    Table<Long, Long> stock =
        Table.of("stock", Long.class, Long.class)
            .withTrigger(
                (key, before, after, tx) -> {
                  tx.put(INDEX, key + " from " + before, after);
                  if (after > 5) {
                    throw new IOException("too many");
                  }
                });
    var set =
        TransactionFunction.named("set", Long.class)
            .preProcess((n, keys) -> keys.write(stock, 1L).writeAll(INDEX))
            .operations(Types.LONG, (n, ops) -> ops.write(stock, 1L, n));
    var all =
        ConsistentRead.scan("all", Types.STRING).over(INDEX, (key, value) -> key + " to " + value);
    try (TestDriver driver =
        TestDriver.builder().tables(stock, INDEX).functions(set).reads(all).build()) {
      List.of(2L, 9L, 3L).forEach(n -> driver.send(set, n, 1));
      driver.request(all, "now", 1);
      driver.finish();

      assertThat(summary(driver.outcomes(set)))
          .containsExactly("COMMITTED 2", "FAILED java.io.IOException: too many", "COMMITTED 3");
      assertThat(driver.readings(all))
          .extracting(Reading::value)
          .containsExactly("1 from 2 to 3", "1 from null to 2", null);
      assertThat(driver.find(INDEX, "1 from 2")).contains(3L);
    }
  }

  private static final Table<Long, Long> ECHO =
      Table.of("echo", Long.class, Long.class)
          .unpartitioned()
          .withTrigger((key, before, after, tx) -> tx.put(DataflowsTest.ECHO, key + 1, after));

  static Stream<Arguments> misuses() {
    return Stream.of(
        misuse(
            "table 'accounts' was scanned, but is not unpartitioned()",
            (n, tx) -> tx.scan(ACCOUNTS)),
        misuse(
            "window 'pairs' was used by a function that lacks owns()",
            (n, tx) -> tx.contents(PAIRS)),
        misuse(
            "function 'timer' was sent an event by one that lacks triggers() or nests()",
            (n, tx) -> tx.emit(TIMER, n)),
        misuse(
            "function 'interior' was scheduled by one that lacks schedules()",
            (n, tx) -> tx.schedule(INTERIOR, n, Duration.ZERO)),
        misuse(
            "scheduled after PT0.009S, but its least delay is PT0.01S",
            (n, tx) -> tx.schedule(TIMER, n, Duration.ofMillis(9))),
        misuse("function 'interior' was given null", (n, tx) -> tx.emit(INTERIOR, null)),
        misuse("key a of table 'index' was given null", (n, tx) -> tx.put(INDEX, "a", null)),
        misuse("was fired by 32 triggers in a row", (n, tx) -> tx.put(ECHO, n, n)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("misuses")
  void misuseFailsTheTransactionEvenIfItIsCaught(String message, Procedure.Action<Long> misuse) {
    var function =
        TransactionFunction.named("f", Long.class)
            .preProcess((n, keys) -> keys.writeAll(INDEX).writeAll(ECHO))
            .triggers(INTERIOR)
            .schedules(TIMER, Duration.ofMillis(10))
            .procedure(
                (n, tx) -> {
                  try {
                    misuse.apply(n, tx);
                  } catch (IllegalArgumentException hidden) {
                    return;
                  }
                });
    assertThat(run(function, 1L)).singleElement().asString().startsWith("FAILED").contains(message);
  }

  @Test
  void anOperatorWithoutDataflowsRefusesTheirCalls() {
    var emit =
        TransactionFunction.named("f", Long.class)
            .preProcess(
                (n, keys) -> {
                  if (n > 1) {
                    keys.readAll(ACCOUNTS);
                  }
                })
            .procedure((n, tx) -> tx.emit(INTERIOR, n));
    try (TestDriver driver = TestDriver.builder().tables(ACCOUNTS).functions(emit).build()) {
      driver.send(emit, 1L, 1);
      driver.send(emit, 2L, 2);
      driver.finish();
      assertThat(summary(driver.outcomes(emit)))
          .anyMatch(line -> line.contains("lacks triggers()"))
          .anyMatch(line -> line.contains("Make it unpartitioned()"));
    }
  }

  @Test
  void aDataflowThatCannotRunIsRefusedWhenItIsBuilt() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> named("f").triggers(TIMER))
        .withMessageContaining("'timer' declares keys");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> named("f").schedules(INTERIOR, Duration.ZERO))
        .withMessageContaining("'interior' is interior");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> named("f").triggers(INTERIOR).nests(INTERIOR))
        .withMessageContaining("twice");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> run(INTERIOR))
        .withMessageContaining("cannot have an input");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> SlidingWindow.ofCount("w", Types.LONG, 2, 3))
        .withMessageContaining("from 1 to its size");
    var other =
        TransactionFunction.named("other", Long.class)
            .interior()
            .owns(PAIRS)
            .procedure((n, tx) -> {});
    assertThatIllegalArgumentException()
        .isThrownBy(() -> run(named("f").owns(PAIRS).nests(other).procedure((n, tx) -> {})))
        .withMessageContaining("two windows named 'pairs'");
  }

  private static Arguments misuse(String message, Procedure.Action<Long> action) {
    return Arguments.of(message, action);
  }

  private static TransactionFunction.Declared<Long> named(String name) {
    return TransactionFunction.named(name, Long.class)
        .preProcess((n, keys) -> keys.writeAll(INDEX));
  }

  private static <R> List<String> run(
      TransactionFunction<Long, Outcome<Long, R>> function, Long... events) {
    try (TestDriver driver =
        TestDriver.builder().tables(ACCOUNTS, INDEX, ECHO).functions(function).build()) {
      for (Long event : events) {
        driver.send(function, event, 1);
        driver.restore();
      }
      driver.finish();
      return summary(driver.outcomes(function));
    }
  }
}
