package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.PostProcess;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** What becomes of a throw in each place where a user's code runs. An event names the place. */
class ExceptionsTest {
  static final List<String> PLACES = List.of("pre-process", "access", "invariant", "post-process");

  private static final Table<Integer, String> LAST =
      Table.of("last", Integer.class, String.class)
          .withInvariant(event -> pass("invariant", event), "never");

  private static final TransactionFunction<String, Outcome<String, Void>> STORE =
      TransactionFunction.named("store", String.class)
          .preProcess(
              (event, keys) -> {
                keys.write(LAST, 0);
                pass("pre-process", event);
              })
          .procedure(
              (event, tx) -> {
                tx.put(LAST, 0, event);
                pass("access", event);
              });

  private static final TransactionFunction<String, String> REPORT =
      STORE.postProcess(
          Types.STRING,
          outcome -> {
            if (outcome.isCommitted()) {
              pass("post-process", outcome.event());
            }
            return outcome.status() + " " + outcome.reason();
          });

  @ParameterizedTest
  @FieldSource("PLACES")
  void anExceptionFailsOnlyItsTransaction(String place) {
    try (TestDriver driver = driver(REPORT).build()) {
      driver.send(REPORT, "fine", 1);
      driver.send(REPORT, "exception in " + place, 2);
      driver.finish();

      assertThat(driver.outcomes(REPORT))
          .containsExactlyInAnyOrder(
              "COMMITTED null", "FAILED java.lang.ArithmeticException: " + place);
      assertThat(driver.find(LAST, 0)).contains("fine");
    }
  }

  @ParameterizedTest
  @FieldSource("PLACES")
  void anOptionMakesItFailTheJob(String place) {
    try (TestDriver driver = driver(REPORT).set(TspOptions.FAIL_JOB_ON_EXCEPTION, true).build()) {
      assertThatThrownBy(() -> run(driver, REPORT, "exception in " + place))
          .hasMessageContainingAll("store", "tsp.fail-job-on-exception")
          .hasRootCauseMessage(place);
    }
  }

  @ParameterizedTest
  @FieldSource("PLACES")
  void anErrorAlwaysFailsTheJob(String place) {
    try (TestDriver driver = driver(REPORT).build()) {
      assertThatThrownBy(() -> run(driver, REPORT, "error in " + place))
          .isInstanceOf(LinkageError.class)
          .hasMessage(place);
    }
  }

  @Test
  void aRejectionIsNoException() {
    try (TestDriver driver = Bank.driver().set(TspOptions.FAIL_JOB_ON_EXCEPTION, true).build()) {
      run(driver, Bank.DEPOSIT, new Bank.Deposit("ann", -1));

      assertThat(Bank.summary(driver.outcomes(Bank.DEPOSIT))).containsExactly("REJECTED overdrawn");
    }
  }

  @Test
  void aPostProcessWithNoRecordForAFailureFailsTheJob() {
    PostProcess<Outcome<String, Void>, String> nothing = outcome -> null;
    var function = STORE.postProcess(Types.STRING, nothing);
    try (TestDriver driver = driver(function).build()) {
      assertThatThrownBy(() -> run(driver, function, "fine"))
          .hasMessageContainingAll("post-process", "store", "every status");
    }
  }

  @Test
  void postProcessesApplyInOrder() {
    var function = REPORT.postProcess(Types.INT, String::length);
    try (TestDriver driver = driver(function).build()) {
      run(driver, function, "fine");

      assertThat(driver.outcomes(function)).containsExactly("COMMITTED null".length());
    }
  }

  @Test
  void aNullKeyFailsItsEventAndNamesTheTable() {
    try (TestDriver driver = Bank.driver().build()) {
      run(driver, Bank.DEPOSIT, new Bank.Deposit(null, 1));

      assertThat(driver.outcomes(Bank.DEPOSIT).get(0).reason()).contains("accounts", "null");
    }
  }

  private static boolean pass(String place, String event) {
    if (event.equals("exception in " + place)) {
      throw new ArithmeticException(place);
    }
    if (event.equals("error in " + place)) {
      throw new LinkageError(place);
    }
    return true;
  }

  private static TestDriver.Builder driver(TransactionFunction<?, ?> function) {
    return TestDriver.builder().tables(LAST).functions(function);
  }

  private static <IN> void run(TestDriver driver, TransactionFunction<IN, ?> function, IN event) {
    driver.send(function, event, 1);
    driver.finish();
  }
}
