package io.flinktsp.examples.payments;

import io.flinktsp.TestDriver;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.util.ArrayList;
import java.util.List;

/** Runs the service on the library's test driver. */
final class Drivers {
  private static final List<TransactionFunction<? extends Request, ? extends Outcome<?, ?>>>
      INPUTS =
          List.of(
              Accounts.SIGN_UP,
              Accounts.CHANGE_EMAIL,
              Accounts.CLOSE,
              Payments.DEPOSIT,
              Payments.PAY,
              Holds.PLACE,
              Holds.CAPTURE,
              Holds.VOID,
              Queries.STATEMENT,
              Queries.PAST_BALANCE);

  private Drivers() {}

  static TestDriver.Builder builder() {
    return TestDriver.builder()
        .tables(Tables.all())
        .functions(INPUTS.toArray(new TransactionFunction<?, ?>[0]))
        .set(TspOptions.REFUSE_KRYO, true);
  }

  /** Sends a request at its time. Its place among those that tie is that of the call. */
  static void send(TestDriver driver, Request request) {
    send(driver, functionFor(request), request);
  }

  private static <R> void send(
      TestDriver driver, TransactionFunction<R, ?> function, Request request) {
    driver.send(function, function.eventType().getTypeClass().cast(request), request.time());
  }

  static TransactionFunction<? extends Request, ? extends Outcome<?, ?>> functionFor(
      Request request) {
    return INPUTS.stream()
        .filter(function -> function.eventType().getTypeClass().isInstance(request))
        .findAny()
        .orElseThrow();
  }

  static List<Outcome<?, ?>> outcomes(TestDriver driver) {
    List<Outcome<?, ?>> outcomes = new ArrayList<>(driver.outcomes(Accounts.FEE));
    outcomes.addAll(driver.outcomes(Holds.EXPIRE));
    INPUTS.forEach(function -> outcomes.addAll(driver.outcomes(function)));
    return outcomes;
  }
}
