package io.flinktsp.examples.payments;

import io.flinktsp.examples.payments.Accounts.Fee;
import io.flinktsp.examples.payments.Holds.Expiry;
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
import io.flinktsp.examples.payments.Schema.Bank;
import io.flinktsp.examples.payments.Schema.EntryId;
import io.flinktsp.examples.payments.Schema.Hold;
import io.flinktsp.examples.payments.Schema.HoldId;
import io.flinktsp.examples.payments.Schema.Kind;
import io.flinktsp.examples.payments.Schema.LedgerEntry;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The service as a serial loop over the JDK's maps. It shares only plain records with the service,
 * and has no code of the library. It checks before it changes anything, so it needs no rollback.
 */
final class Model {
  private static final long DAY = 86_400_000;

  private static final class Customer {
    String email;
    long limit;
    long balance;
    long openedAt;
    int feesPaid;

    long feeDue() {
      return LocalDateTime.ofEpochSecond(openedAt / 1000, 0, ZoneOffset.UTC)
                  .plusMonths(feesPaid + 1)
                  .toEpochSecond(ZoneOffset.UTC)
              * 1000
          + openedAt % 1000;
    }
  }

  private record Receipt(long time, Object payload, String answer) {}

  private record Spent(long cents, long writtenAt) {}

  private final Map<AccountId, Customer> customers = new HashMap<>();
  private final Map<AccountId, List<LedgerEntry>> entries = new HashMap<>();
  private final Map<HoldId, Hold> holds = new HashMap<>();
  private final Map<AccountDay, Spent> spent = new HashMap<>();
  private final Map<String, Bank> banks = new HashMap<>();
  private final Map<Object, Receipt> receipts = new HashMap<>();

  /** Each account's balance after each timestamp, or null once it is closed. */
  private final Map<AccountId, TreeMap<Long, Long>> past = new HashMap<>();

  private final List<String> lines = new ArrayList<>();
  private long now;

  private Model() {}

  /** Returns a line for each outcome, and for each row as of the last request. */
  static List<String> run(List<Request> requests) {
    Model model = new Model();
    for (Request request : requests) {
      model.runTimers(request.time() - 1, request.time() - 1);
      model.now = request.time();
      model.log(request, model.answer(request));
    }
    long end = model.now;
    model.runTimers(end, end);
    model.logRows(end);
    // When the input ends, the open holds expire, but no more fees fall due.
    model.runTimers(Long.MAX_VALUE - 1, end);
    return model.lines;
  }

  private String answer(Request request) {
    if (request instanceof SignUp r) {
      return signUp(r);
    } else if (request instanceof ChangeEmail r) {
      return changeEmail(r);
    } else if (request instanceof Close r) {
      return close(r.account());
    } else if (request instanceof Deposit r) {
      return once(List.of("deposit", r.account(), r.id()), r.cents(), () -> deposit(r));
    } else if (request instanceof Pay r) {
      Object payload = List.of(r.bank(), r.email(), r.cents());
      return once(List.of("pay", r.payer(), r.id()), payload, () -> pay(r));
    } else if (request instanceof PlaceHold r) {
      return once(r.id(), List.of(r.payer(), r.merchant(), r.cents()), () -> place(r));
    } else if (request instanceof Capture r) {
      return capture(r.id());
    } else if (request instanceof VoidHold r) {
      return holds.containsKey(r.id()) ? release(r.id()) : "no such hold is open";
    } else if (request instanceof Statement r) {
      return "ok "
          + entries.getOrDefault(r.account(), List.of()).stream()
              .filter(entry -> entry.number() < r.before())
              .sorted(Comparator.comparingLong(LedgerEntry::number).reversed())
              .limit(r.pageSize())
              .toList();
    }
    return pastBalance((PastBalance) request);
  }

  private String once(Object id, Object payload, Supplier<String> action) {
    Receipt first = receipts.get(id);
    if (first != null && now <= first.time + 10 * DAY) {
      return first.payload.equals(payload) ? "again " + first.answer : "CONFLICT";
    }
    String answer = action.get();
    receipts.put(id, new Receipt(now, payload, answer));
    return answer;
  }

  private String signUp(SignUp request) {
    if (customers.containsKey(request.account())) {
      return "the account exists";
    } else if (owner(request.account().bank(), request.email()) != null) {
      return "VALUE_TAKEN";
    }
    Customer customer = new Customer();
    customer.email = request.email();
    customer.limit = request.dailyLimit();
    customer.openedAt = now;
    customers.put(request.account(), customer);
    past.computeIfAbsent(request.account(), id -> new TreeMap<>()).put(now, 0L);
    return "ok null";
  }

  private String changeEmail(ChangeEmail request) {
    AccountId owner = owner(request.account().bank(), request.email());
    if (!customers.containsKey(request.account())) {
      return "no such account";
    } else if (owner != null && !owner.equals(request.account())) {
      return "VALUE_TAKEN";
    }
    customers.get(request.account()).email = request.email();
    return "ok null";
  }

  private String close(AccountId id) {
    if (!customers.containsKey(id)) {
      return "no such account";
    } else if (held(id) > 0) {
      return "a hold is open";
    }
    long balance = customers.get(id).balance;
    post(id, Kind.PAYOUT, -balance);
    book(id, -balance, 0);
    customers.remove(id);
    past.get(id).put(now, null);
    return "ok " + balance;
  }

  private String deposit(Deposit request) {
    if (request.cents() <= 0) {
      return "the amount is not positive";
    } else if (!customers.containsKey(request.account())) {
      return "no such account";
    }
    book(request.account(), request.cents(), 0);
    return "ok " + post(request.account(), Kind.DEPOSIT, request.cents());
  }

  private String pay(Pay request) {
    AccountId payee = owner(request.bank(), request.email());
    if (payee == null) {
      return "no account has the email";
    } else if (payee.equals(request.payer())) {
      return "an account cannot pay itself";
    }
    return spending(
        request.payer(),
        request.cents(),
        () -> {
          post(payee, Kind.PAYMENT, request.cents());
          return "ok " + post(request.payer(), Kind.PAYMENT, -request.cents());
        });
  }

  private String place(PlaceHold request) {
    AccountId payer = new AccountId(request.id().bank(), request.payer());
    AccountId merchant = new AccountId(request.id().bank(), request.merchant());
    if (!customers.containsKey(merchant)) {
      return "no such merchant";
    }
    return spending(
        payer,
        request.cents(),
        () -> {
          holds.put(request.id(), new Hold(payer, merchant, request.cents(), now));
          return "ok null";
        });
  }

  private String spending(AccountId id, long cents, Supplier<String> action) {
    Customer customer = customers.get(id);
    if (cents <= 0) {
      return "the amount is not positive";
    } else if (customer == null) {
      return "no such account";
    } else if (spentOn(day(id, now)) + cents > customer.limit) {
      return "over the daily limit";
    } else if (cents > customer.balance - held(id)) {
      return "insufficient funds";
    }
    addSpent(day(id, now), cents);
    return action.get();
  }

  private String capture(HoldId id) {
    Hold hold = holds.get(id);
    if (hold == null) {
      return "no such hold is open";
    } else if (!customers.containsKey(hold.merchant())) {
      return "no such account";
    }
    holds.remove(id);
    post(hold.payer(), Kind.CAPTURE, -hold.cents());
    post(hold.merchant(), Kind.CAPTURE, hold.cents());
    return "ok " + hold.cents();
  }

  private String release(HoldId id) {
    Hold hold = holds.remove(id);
    addSpent(day(hold.payer(), hold.placedAt()), -hold.cents());
    return "ok " + hold.cents();
  }

  private String pastBalance(PastBalance request) {
    long time = now - now % DAY - (request.daysAgo() - 1) * DAY - 1;
    if (time < now - 35 * DAY) {
      return "FAILED";
    }
    var last = past.getOrDefault(request.account(), new TreeMap<>()).floorEntry(time);
    return last == null || last.getValue() == null
        ? "the account was not open then"
        : "ok " + last.getValue();
  }

  /** Runs expiries and fees in the order of their times. Of one time, the expiries come first. */
  private void runTimers(long expiriesUpTo, long feesUpTo) {
    while (true) {
      var hold =
          holds.entrySet().stream()
              .filter(row -> row.getValue().placedAt() + 7 * DAY <= expiriesUpTo)
              .min(Comparator.comparingLong(row -> row.getValue().placedAt()));
      var fee =
          customers.entrySet().stream()
              .filter(row -> row.getValue().feeDue() <= feesUpTo)
              .min(Comparator.comparingLong(row -> row.getValue().feeDue()));
      long expiresAt = hold.map(row -> row.getValue().placedAt() + 7 * DAY).orElse(Long.MAX_VALUE);
      now = Math.min(expiresAt, fee.map(row -> row.getValue().feeDue()).orElse(Long.MAX_VALUE));
      if (now == Long.MAX_VALUE) {
        return;
      } else if (now == expiresAt) {
        Expiry expiry = new Expiry(hold.get().getKey(), hold.get().getValue());
        log(expiry, release(expiry.id()));
      } else {
        charge(fee.get().getKey(), fee.get().getValue());
      }
    }
  }

  private void charge(AccountId id, Customer customer) {
    long cents = Math.min(300, customer.balance - held(id));
    if (cents > 0) {
      post(id, Kind.FEE, -cents);
      book(id, 0, cents);
    }
    customer.feesPaid++;
    log(new Fee(id, customer.openedAt, customer.feesPaid), "ok " + cents);
  }

  private long post(AccountId id, Kind kind, long cents) {
    Customer customer = customers.get(id);
    customer.balance += cents;
    List<LedgerEntry> statement = entries.computeIfAbsent(id, key -> new ArrayList<>());
    statement.add(new LedgerEntry(statement.size() + 1, now, kind, cents, customer.balance));
    past.get(id).put(now, customer.balance);
    return customer.balance;
  }

  private void book(AccountId id, long deposits, long fees) {
    Bank bank = banks.getOrDefault(id.bank(), new Bank(0, 0));
    banks.put(id.bank(), new Bank(bank.netDeposits() + deposits, bank.fees() + fees));
  }

  private AccountId owner(String bank, String email) {
    return customers.keySet().stream()
        .filter(id -> id.bank().equals(bank) && customers.get(id).email.equalsIgnoreCase(email))
        .findAny()
        .orElse(null);
  }

  private long held(AccountId id) {
    return holds.values().stream().filter(h -> h.payer().equals(id)).mapToLong(Hold::cents).sum();
  }

  private long spentOn(AccountDay day) {
    return spent.containsKey(day) ? spent.get(day).cents : 0;
  }

  private void addSpent(AccountDay day, long cents) {
    spent.put(day, new Spent(spentOn(day) + cents, now));
  }

  private static AccountDay day(AccountId id, long time) {
    return new AccountDay(id.bank(), id.number(), LocalDate.ofEpochDay(time / DAY));
  }

  private void log(Object event, String answer) {
    lines.add(now + " " + event + ": " + answer);
  }

  private void logRows(long time) {
    Map<Object, Object> rows = new HashMap<>(holds);
    rows.putAll(banks);
    customers.forEach((id, c) -> rows.put(id, new Account(c.email, c.limit, c.balance, held(id))));
    entries.forEach(
        (id, all) ->
            all.forEach(e -> rows.put(new EntryId(id.bank(), id.number(), e.number()), e)));
    spent.forEach(
        (day, row) -> {
          if (time <= row.writtenAt + 8 * DAY) {
            rows.put(day, row.cents);
          }
        });
    rows.forEach((key, value) -> lines.add(key + " = " + value));
  }
}
