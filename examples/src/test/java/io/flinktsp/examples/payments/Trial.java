package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.BANKS;
import static io.flinktsp.examples.payments.Tables.ENTRIES;
import static io.flinktsp.examples.payments.Tables.HOLDS;
import static io.flinktsp.examples.payments.Tables.SPENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * Random requests for a few accounts that collide often, and the service's answers in the form of
 * the {@link Model}'s. Times lie on a coarse grid, so requests tie with each other, with expiries
 * and with fees, and fall on both sides of midnight.
 */
final class Trial {
  static final long DAY = Duration.ofDays(1).toMillis();
  static final long START = Instant.parse("2030-01-25T00:00:00Z").toEpochMilli();

  /** Before this there are only requests that the {@link FirstRelease} knows. */
  static final long UPGRADE = START + 36 * DAY;

  static final long END = START + 100 * DAY;

  /** Gives all rows once, as of {@link #END}. */
  static final ConsistentRead<String> ROWS =
      ConsistentRead.scan("rows", Types.STRING)
          .over(ACCOUNTS, (key, value) -> key + " = " + value)
          .over(ENTRIES, (key, value) -> key + " = " + value)
          .over(SPENT, (key, value) -> key + " = " + value)
          .over(HOLDS, (key, value) -> key + " = " + value)
          .over(BANKS, (key, value) -> key + " = " + value)
          .every(Duration.ofMillis(END + 1));

  private final Random random;
  private final List<Request> requests = new ArrayList<>();
  private final List<HoldId> holds = new ArrayList<>();

  private Trial(long seed) {
    random = new Random(seed);
  }

  static List<Request> requests(long seed) {
    Trial trial = new Trial(seed);
    for (long slot = START; slot <= END; slot += DAY / 2) {
      for (int i = 0; i < (slot < UPGRADE ? 4 : 12); i++) {
        long time = i < 2 ? slot - 1 : slot;
        trial.requests.add(time < UPGRADE ? trial.early(time) : trial.any(time));
      }
    }
    return List.copyOf(trial.requests);
  }

  static String line(Outcome<?, ?> outcome) {
    return outcome.timestamp() + " " + outcome.event() + ": " + answer(outcome);
  }

  static boolean isRowOrFailure(Reading<String> reading) {
    return reading.kind() != Reading.Kind.COMPLETE;
  }

  static String rowOrReason(Reading<String> reading) {
    return reading.kind() == Reading.Kind.ROW ? reading.value() : "(read) " + reading.reason();
  }

  /** Asserts that the two have the same lines, as often, and reports only the differences. */
  static void assertSameLines(List<String> actual, List<String> expected) {
    Map<String, Integer> surplus = new TreeMap<>();
    actual.forEach(line -> surplus.merge(line, 1, Integer::sum));
    expected.forEach(line -> surplus.merge(line, -1, Integer::sum));
    assertThat(surplus.entrySet().stream().filter(line -> line.getValue() != 0).limit(6))
        .as("the first lines that the service has more or less often than the model")
        .isEmpty();
  }

  private static String answer(Outcome<?, ?> outcome) {
    return switch (outcome.status()) {
      case COMMITTED -> "ok " + outcome.result();
      case DUPLICATE -> "again " + answer(outcome.first());
      case REJECTED -> outcome.code() == null ? outcome.reason() : outcome.code().name();
      default -> outcome.status().name();
    };
  }

  /** Accounts with the number 0 get no money, so they cannot pay their first fee. */
  private Request early(long time) {
    AccountId id = account();
    return random.nextInt(4) == 0
        ? new SignUp(time, id, email(), FirstRelease.DAILY_LIMIT)
        : new Deposit(time, "d" + random.nextInt(4), id, 50 * id.number() * random.nextInt(1, 3));
  }

  private Request any(long time) {
    AccountId id = account();
    long cents = random.nextInt(400);
    int percent = random.nextInt(100);
    if (percent < 8) {
      return new SignUp(time, id, email(), random.nextInt(1_000));
    } else if (percent < 12) {
      return new ChangeEmail(time, id, email());
    } else if (percent < 14) {
      return new Close(time, id);
    } else if (percent < 24) {
      return new Deposit(time, "d" + random.nextInt(20), id, cents);
    } else if (percent < 48) {
      return new Pay(time, "p" + random.nextInt(40), id, account().bank(), email(), cents);
    } else if (percent < 56) {
      return retry(time);
    } else if (percent < 72 || holds.isEmpty()) {
      holds.add(new HoldId(id.bank(), "h" + random.nextInt(60)));
      return new PlaceHold(time, holds.get(holds.size() - 1), id.number(), number(), cents);
    } else if (percent < 88) {
      HoldId hold = holds.get(Math.max(0, holds.size() - 1 - random.nextInt(32)));
      return percent < 84 ? new Capture(time, hold) : new VoidHold(time, hold);
    } else if (percent < 91) {
      return new Statement(time, id, random.nextInt(30), random.nextInt(1, 6));
    }
    return new PastBalance(time, id, random.nextBoolean() ? 1 : random.nextInt(1, 40));
  }

  /** Repeats an earlier request with an id, which the service may have forgotten by now. */
  private Request retry(long time) {
    Request first = requests.get(Math.max(0, requests.size() - 1 - random.nextInt(300)));
    if (first instanceof Pay r) {
      return new Pay(time, r.id(), r.payer(), r.bank(), r.email(), r.cents());
    } else if (first instanceof PlaceHold r) {
      return new PlaceHold(time, r.id(), r.payer(), r.merchant(), r.cents());
    } else if (first instanceof Deposit r) {
      return new Deposit(time, r.id(), r.account(), r.cents());
    }
    return retry(time);
  }

  private AccountId account() {
    return new AccountId("bank-" + random.nextInt(4), number());
  }

  private long number() {
    return random.nextInt(5);
  }

  private String email() {
    return (random.nextBoolean() ? "user" : "USER") + random.nextInt(7) + "@example.com";
  }
}
