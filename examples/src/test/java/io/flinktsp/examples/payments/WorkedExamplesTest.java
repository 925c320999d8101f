package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.SPENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TestDriver;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.examples.payments.Request.Capture;
import io.flinktsp.examples.payments.Request.ChangeEmail;
import io.flinktsp.examples.payments.Request.Close;
import io.flinktsp.examples.payments.Request.Deposit;
import io.flinktsp.examples.payments.Request.PastBalance;
import io.flinktsp.examples.payments.Request.Pay;
import io.flinktsp.examples.payments.Request.PlaceHold;
import io.flinktsp.examples.payments.Request.SignUp;
import io.flinktsp.examples.payments.Request.Statement;
import io.flinktsp.examples.payments.Request.VoidHold;
import io.flinktsp.examples.payments.Schema.Account;
import io.flinktsp.examples.payments.Schema.AccountDay;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.HoldId;
import io.flinktsp.examples.payments.Schema.LedgerEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Short cases whose answers can be worked out by eye. Each starts with Ann, Bob and a shop. */
class WorkedExamplesTest {
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long START = Instant.parse("2030-01-31T00:00:00Z").toEpochMilli();
  private static final long NOON = START + DAY / 2;
  private static final AccountId ANN = new AccountId("north", 1);
  private static final AccountId BOB = new AccountId("north", 2);
  private static final AccountId SHOP = new AccountId("north", 3);
  private static final HoldId HOLD = new HoldId("north", "hotel");

  /** Swaps Ann's and Bob's emails in one transaction, and then aborts if the event is true. */
  private static final TransactionFunction<Boolean, Outcome<Boolean, Void>> SWAP =
      TransactionFunction.named("swap", Boolean.class)
          .preProcess((abort, keys) -> keys.write(ACCOUNTS, ANN).write(ACCOUNTS, BOB))
          .procedure(
              (abort, tx) -> {
                Account ann = tx.get(ACCOUNTS, ANN);
                Account bob = tx.get(ACCOUNTS, BOB);
                tx.put(ACCOUNTS, ANN, ann.withEmail(bob.email()));
                tx.put(ACCOUNTS, BOB, bob.withEmail(ann.email()));
                Books.require(!abort, "called off");
              });

  private final TestDriver driver = Drivers.builder().functions(SWAP).build();

  @BeforeEach
  void openAccounts() {
    send(
        new SignUp(START, ANN, "ann@example.com", 1_000),
        new SignUp(START, BOB, "bob@example.com", 1_000),
        new SignUp(START, SHOP, "shop@example.com", 1_000),
        new Deposit(START, "opening", ANN, 10_000));
  }

  @AfterEach
  void close() {
    driver.close();
  }

  @Test
  void aPaymentByEmailThatIsShortHasOneOutcomeWhichARetryRepeats() {
    run(pay(NOON, "rent", BOB, "ann@example.com", 500));
    run(new Deposit(NOON + 1, "wage", BOB, 900));
    run(pay(NOON + 2, "rent", BOB, "ann@example.com", 500));
    run(pay(NOON + 3, "rent", BOB, "ann@example.com", 501));

    var outcomes = driver.outcomes(Payments.PAY);
    assertThat(outcomes).hasSize(3);
    assertThat(outcomes.get(0).reason()).isEqualTo("insufficient funds");
    assertThat(outcomes.get(1).status()).isEqualTo(Outcome.Status.DUPLICATE);
    assertThat(outcomes.get(1).first().reason()).isEqualTo("insufficient funds");
    assertThat(outcomes.get(2).code()).isEqualTo(Outcome.Code.CONFLICT);
    assertThat(account(ANN).balance()).isEqualTo(10_000);
    assertThat(account(BOB).balance()).isEqualTo(900);
  }

  @Test
  void ofTwoWhoRaceForAnEmailTheFirstGetsItAndFreesTheOldOne() {
    send(
        new ChangeEmail(NOON, BOB, "new@example.com"),
        new ChangeEmail(NOON, SHOP, "NEW@example.com"),
        pay(NOON, "1", ANN, "New@example.com", 1),
        pay(NOON, "2", ANN, "shop@example.com", 20),
        pay(NOON, "3", ANN, "bob@example.com", 300));
    driver.watermark(NOON);

    assertThat(driver.outcomes(Accounts.CHANGE_EMAIL))
        .extracting(Outcome::code)
        .containsExactly(null, Outcome.Code.VALUE_TAKEN);
    assertThat(driver.outcomes(Payments.PAY))
        .extracting(Outcome::reason)
        .containsExactly(null, null, "no account has the email");
    assertThat(account(BOB).balance()).isEqualTo(1);
    assertThat(account(SHOP).balance()).isEqualTo(20);
  }

  @Test
  void aSwapOfEmailsMovesBothUnlessItAborts() {
    driver.send(SWAP, true, NOON);
    assertThat(run(pay(NOON + 1, "1", ANN, "bob@example.com", 50)).result()).isEqualTo(9_950L);

    driver.send(SWAP, false, NOON + 2);
    assertThat(run(pay(NOON + 3, "2", ANN, "ann@example.com", 7)).result()).isEqualTo(9_943L);
    assertThat(run(pay(NOON + 4, "3", BOB, "bob@example.com", 2)).result()).isEqualTo(55L);
  }

  @Test
  void yesterdaysBalanceEndsAtMidnightAndSurvivesARestore() {
    long midnight = START + DAY;
    run(pay(midnight - 1, "1", ANN, "bob@example.com", 100));
    run(pay(midnight, "2", ANN, "bob@example.com", 30));
    driver.restore();

    assertThat(run(new PastBalance(NOON + DAY, ANN, 1)).result()).isEqualTo(9_900L);
    assertThat(run(new PastBalance(NOON + 2 * DAY, ANN, 1)).result()).isEqualTo(9_870L);
    assertThat(run(new PastBalance(NOON + 35 * DAY, ANN, 35)).result()).isEqualTo(9_900L);
    assertThat(run(new PastBalance(NOON + 36 * DAY, ANN, 36)).exception())
        .hasMessageContainingAll("accounts", String.valueOf(NOON + DAY));
  }

  @Test
  void aHoldWhoseCaptureAbortsStillExpires() {
    run(hold(NOON, 800));
    run(new Close(NOON + 1, SHOP));
    assertThat(run(new Capture(NOON + 2, HOLD)).reason()).isEqualTo("no such account");

    driver.watermark(NOON + 7 * DAY - 1);
    assertThat(account(ANN).held()).isEqualTo(800);
    driver.watermark(NOON + 7 * DAY);
    assertThat(driver.outcomes(Holds.EXPIRE)).extracting(Outcome::result).containsExactly(800L);
    assertThat(account(ANN).available()).isEqualTo(10_000);
    assertThat(driver.find(SPENT, AccountDay.of(ANN, NOON))).contains(0L);
  }

  @Test
  void closingCancelsTheFeeOnlyIfItCommits() {
    run(hold(NOON, 800));
    assertThat(run(new Close(NOON + 1, ANN)).reason()).isEqualTo("a hold is open");
    assertThat(run(new Close(NOON + 2, BOB)).isCommitted()).isTrue();
    driver.watermark(START + 40 * DAY);

    assertThat(driver.outcomes(Accounts.FEE))
        .extracting(outcome -> outcome.event().account())
        .containsExactly(ANN, SHOP);
  }

  @Test
  void aYearHasTwelveFeesAndTheDrainEnds() {
    send(new Statement(START + 365 * DAY + 1, ANN, Long.MAX_VALUE, 1));
    driver.finish();

    assertThat(driver.outcomes(Accounts.FEE))
        .filteredOn(outcome -> outcome.event().account().equals(ANN))
        .extracting(outcome -> AccountDay.of(ANN, outcome.timestamp()).day().getDayOfMonth())
        .containsExactly(28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31);
    assertThat(account(ANN).balance()).isEqualTo(10_000 - 12 * 300);
  }

  @Test
  void inArrivalOrderTheLimitIsThatOfTheDayOnWhichAPaymentArrives() {
    try (TestDriver arrival =
        Drivers.builder().set(TspOptions.ORDER, TspOptions.Order.ARRIVAL).build()) {
      arrival.put(ACCOUNTS, ANN, new Account("ann@example.com", 1_000, 10_000, 0));
      arrival.put(ACCOUNTS, BOB, new Account("bob@example.com", 1_000, 0, 0));
      // The requests all claim the time 0.
      arrival.send(Payments.PAY, pay(0, "1", ANN, "bob@example.com", 1_000), NOON);
      arrival.send(Payments.PAY, pay(0, "2", ANN, "bob@example.com", 1), START + DAY - 1);
      arrival.send(Payments.PAY, pay(0, "3", ANN, "bob@example.com", 1_000), START + DAY);
      arrival.finish();

      assertThat(arrival.outcomes(Payments.PAY))
          .extracting(Outcome::reason)
          .containsExactly(null, "over the daily limit", null);
    }
  }

  @Test
  void aCaptureMovesTheMoneyOnceAndKeepsTheLimitUsed() {
    run(hold(NOON, 800));
    assertThat(run(new Capture(NOON + 1, HOLD)).result()).isEqualTo(800L);
    assertThat(run(new Capture(NOON + 2, HOLD)).reason()).isEqualTo("no such hold is open");
    assertThat(run(new VoidHold(NOON + 3, HOLD)).reason()).isEqualTo("no such hold is open");

    assertThat(account(ANN)).isEqualTo(new Account("ann@example.com", 1_000, 9_200, 0));
    assertThat(account(SHOP).balance()).isEqualTo(800);
    assertThat(driver.find(SPENT, AccountDay.of(ANN, NOON))).contains(800L);
  }

  @Test
  void aVoidFreesTheMoneyAndTheLimitOnce() {
    run(hold(NOON, 800));
    assertThat(run(pay(NOON + 1, "1", ANN, "bob@example.com", 201)).reason())
        .isEqualTo("over the daily limit");
    assertThat(run(new VoidHold(NOON + 2, HOLD)).result()).isEqualTo(800L);
    assertThat(run(new VoidHold(NOON + 3, HOLD)).reason()).isEqualTo("no such hold is open");

    assertThat(run(pay(NOON + 4, "2", ANN, "bob@example.com", 1_000)).result()).isEqualTo(9_000L);
    assertThat(run(pay(NOON + 5, "3", ANN, "bob@example.com", 1)).isCommitted()).isFalse();
    assertThat(account(ANN).held()).isZero();
  }

  @ParameterizedTest(name = "captured {0} ms after the deadline, with watermarks between: {1}")
  @CsvSource({"-1, false", "0, false", "1, false", "-1, true", "0, true", "1, true"})
  void ofACaptureAndTheExpiryTheFirstWins(long lateness, boolean watermarks) {
    long deadline = NOON + 7 * DAY;
    send(hold(NOON, 800), new Capture(deadline + lateness, HOLD));
    for (long time = deadline - 2; watermarks && time <= deadline + 1; time++) {
      driver.watermark(time);
    }
    driver.finish();

    boolean captured = lateness <= 0;
    assertThat(driver.outcomes(Holds.CAPTURE).get(0).isCommitted()).isEqualTo(captured);
    assertThat(driver.outcomes(Holds.EXPIRE)).hasSize(captured ? 0 : 1);
    assertThat(account(ANN).available()).isEqualTo(captured ? 9_200 : 10_000);
    assertThat(account(SHOP).balance()).isEqualTo(captured ? 800 : 0);
  }

  @Test
  void pagesHaveNoGapOrRepeatWhileMoreEntriesCome() {
    for (int i = 0; i < 4; i++) {
      send(new Deposit(NOON, "before " + i, ANN, 1));
    }
    List<LedgerEntry> seen = new ArrayList<>();
    for (int page = 1; page <= 3; page++) {
      long before = seen.isEmpty() ? Long.MAX_VALUE : seen.get(seen.size() - 1).number();
      send(new Statement(NOON + page, ANN, before, 2));
      run(new Deposit(NOON + page, "meanwhile " + page, ANN, 1));
      seen.addAll(driver.outcomes(Queries.STATEMENT).get(page - 1).result());
    }

    assertThat(seen).extracting(LedgerEntry::number).containsExactly(5L, 4L, 3L, 2L, 1L);
  }

  @Test
  void rejectsNumbersThatMakeNoSense() {
    assertThat(run(pay(NOON, "1", ANN, "bob@example.com", -5)).reason())
        .isEqualTo("the amount is not positive");
    assertThat(run(new SignUp(NOON + 1, new AccountId("north", 4), "cy@example.com", -1)).reason())
        .isEqualTo("the daily limit is negative");
    assertThat(run(new Statement(NOON + 2, ANN, 9, 0)).reason())
        .isEqualTo("the page size is not from 1 to 1000");
    assertThat(run(new PastBalance(NOON + 3, ANN, 0)).reason()).isEqualTo("the day has not ended");
    assertThat(run(new Deposit(NOON + 4, "1", ANN, Long.MAX_VALUE)).exception())
        .isInstanceOf(ArithmeticException.class);
    assertThat(account(ANN).balance()).isEqualTo(10_000);
  }

  private static Pay pay(long time, String id, AccountId payer, String email, long cents) {
    return new Pay(time, id, payer, "north", email, cents);
  }

  private static PlaceHold hold(long time, long cents) {
    return new PlaceHold(time, HOLD, ANN.number(), SHOP.number(), cents);
  }

  private void send(Request... requests) {
    for (Request request : requests) {
      Drivers.send(driver, request);
    }
  }

  private Outcome<?, ?> run(Request request) {
    send(request);
    driver.watermark(request.time());
    var outcomes = driver.outcomes(Drivers.functionFor(request));
    return outcomes.get(outcomes.size() - 1);
  }

  private Account account(AccountId id) {
    return driver.find(ACCOUNTS, id).orElseThrow();
  }
}
