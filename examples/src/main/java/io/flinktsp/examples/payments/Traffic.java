package io.flinktsp.examples.payments;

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
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.HoldId;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;

/**
 * Seeded requests. The customers sign up and deposit on one day, are busy on the next, and ask for
 * their statements two months later, when the holds that were left have expired and two fees have
 * fallen due. A request follows from its number alone, so a restored job sends the same ones.
 */
record Traffic(long seed, int banks, int customers, int requests) implements Serializable {
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long FIRST_DAY = Instant.parse("2030-01-14T00:00:00Z").toEpochMilli();
  private static final long LAST_DAY = Instant.parse("2030-03-15T00:00:00Z").toEpochMilli();

  /** The busy day goes in rounds of so many requests. Each begins with a payment and a hold. */
  private static final int ROUND = 10;

  long size() {
    return 3L * customers + requests;
  }

  Request request(long number) {
    if (number < 2L * customers) {
      long customer = number / 2;
      long time = FIRST_DAY + customer * DAY / customers;
      return number % 2 == 0
          ? new SignUp(time, account(customer), email(customer), /* dailyLimit= */ 100_000)
          : new Deposit(time, "opening", account(customer), random(number).nextLong(1, 200_000));
    }
    long step = number - 2L * customers;
    if (step < requests) {
      return busy(step, FIRST_DAY + DAY + step * DAY / requests);
    }
    return new Statement(LAST_DAY, account(step - requests), Long.MAX_VALUE, /* pageSize= */ 20);
  }

  private Request busy(long step, long time) {
    SplittableRandom random = random(2L * customers + step);
    long customer = random.nextLong(customers);
    // Most payments stay within a bank. A few are for a customer who does not exist.
    long other = random.nextLong(customers + customers / 50 + 1);
    long neighbour = other - other % banks + customer % banks;
    long cents = random.nextLong(1, 15_000);
    if (step % ROUND == 1) {
      HoldId id = new HoldId(account(customer).bank(), "hold-" + step);
      return new PlaceHold(time, id, customer, neighbour, cents);
    }
    long earlierRound = Math.max(0, step / ROUND - 20) * ROUND;
    int percent = step % ROUND == 0 ? 100 : random.nextInt(100);
    if (step % ROUND == 2 && percent < 80) {
      HoldId id = ((PlaceHold) busy(earlierRound + 1, time)).id();
      return percent < 65 ? new Capture(time, id) : new VoidHold(time, id);
    } else if (percent < 3) {
      return busy(earlierRound, time); // A client retries a payment.
    } else if (percent < 4) {
      return random.nextInt(4) == 0
          ? new Close(time, account(customer))
          : new ChangeEmail(time, account(customer), email(neighbour));
    } else if (percent < 10) {
      return new PastBalance(time, account(customer), /* daysAgo= */ 1);
    }
    long payee = percent < 15 ? other : neighbour;
    return new Pay(
        time, "pay-" + step, account(customer), account(payee).bank(), email(payee), cents);
  }

  private SplittableRandom random(long number) {
    return new SplittableRandom(new SplittableRandom(seed).nextLong() + number);
  }

  private AccountId account(long customer) {
    return new AccountId("bank-" + customer % banks, customer);
  }

  private static String email(long customer) {
    return "customer-" + customer + "@example.com";
  }
}
