package io.flinktsp.examples.faults;

import io.flinktsp.api.Change;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * Tables and functions that mix the library's features. An event is a number, from which all else
 * follows, and each output is a line of text. Even numbers work on lists, and odd ones pay.
 */
public final class Mix {
  static final Table<Long, long[]> LISTS =
      Table.of("lists", Long.class, long[].class).withDefault(new long[0]);
  static final Table<String, Long> ACCOUNTS =
      Table.of("accounts", String.class, Long.class)
          .withDefault(100L)
          .withInvariant(balance -> balance >= 0, "short");
  static final Table<Long, Long> RECENT =
      Table.of("recent", Long.class, Long.class).withDefault(0L).withExpiry(Duration.ofMillis(20));
  static final Table<Long, Long> TALLY =
      Table.of("tally", Long.class, Long.class).withDefault(0L).unpartitioned();
  static final Table<Letter, Long> MAIL =
      Table.of("mail", Letter.class, Long.class).partitionedBy("box");
  static final Table<?, ?>[] TABLES = {
    LISTS,
    ACCOUNTS,
    RECENT,
    TALLY,
    MAIL,
    Leases.DUES,
    Leases.LEASES,
    Tolls.RATES,
    Tolls.TAKINGS,
    Tolls.TRIPS
  };

  /** Few enough that each soon has several pages. */
  private static final int BOXES = 5;

  private static final Duration DELAY = Duration.ofMillis(7);
  private static final SlidingWindow<Long> LATEST =
      SlidingWindow.ofCount("latest", Types.LONG, 6, 2);

  /** A timer. Its event is the negative of its parent's, and so a value of its own. */
  static final TransactionFunction<Long, String> ECHO =
      TransactionFunction.named("echo", Types.LONG)
          .preProcess((n, keys) -> keys.write(LISTS, listsOf(-n).get(0)))
          .procedure(Types.STRING, (n, tx) -> touch(tx, listsOf(-n).get(0), n, true))
          .postProcess(Types.STRING, outcome -> line("list", outcome));

  static final TransactionFunction<Long, String> COUNT =
      TransactionFunction.named("count", Types.LONG)
          .interior()
          .owns(LATEST)
          .procedure(Types.STRING, Mix::count)
          .postProcess(Types.STRING, outcome -> line("count", outcome));

  static final TransactionFunction<Long, String> APPEND =
      TransactionFunction.named("append", Types.LONG)
          .preProcess(
              (n, keys) -> {
                keys.orderBy(n);
                for (long list : listsOf(n)) {
                  if (appendsTo(n, list)) {
                    keys.write(LISTS, list);
                  } else {
                    keys.read(LISTS, list);
                  }
                }
              })
          .schedules(ECHO, DELAY)
          .procedure(Types.STRING, Mix::append)
          .postProcess(Types.STRING, outcome -> line("list", outcome));

  /** Every thirteenth payment is sent twice. */
  static final TransactionFunction<Long, String> PAY =
      TransactionFunction.named("pay", Types.LONG)
          .preProcess(
              (n, keys) ->
                  keys.orderBy(n)
                      .write(ACCOUNTS, payer(n))
                      .write(ACCOUNTS, payee(n))
                      .write(RECENT, n % 31))
          .idempotent(n -> "payment " + (n % 13 == 0 ? n - 2 : n), n -> "", Duration.ofSeconds(1))
          .operations(
              Types.LONG,
              (n, ops) -> {
                ops.modify(ACCOUNTS, payer(n), balance -> balance - n % 70);
                return ops.modify(ACCOUNTS, payee(n), balance -> balance + n % 70)
                    .with(
                        ops.modify(RECENT, n % 31, seen -> seen + 1),
                        (balance, seen) -> 1000 * balance + seen);
              })
          .postProcess(Types.STRING, outcome -> line("pay", outcome));

  /** Takes every 25th number besides. */
  static final TransactionFunction<Long, String> SAMPLE =
      TransactionFunction.named("sample", Types.LONG)
          .preProcess((n, keys) -> keys.orderBy(-1 - n).writeAll(TALLY))
          .triggers(COUNT)
          .procedure((n, tx) -> tx.emit(COUNT, n))
          .postProcess(Types.STRING, outcome -> line("sample", outcome));

  /**
   * Takes every seventh number besides, and opens two partitions, which are often on two shards.
   */
  static final TransactionFunction<Long, String> FORWARD =
      TransactionFunction.named("forward", Types.LONG)
          .preProcess(
              (n, keys) ->
                  keys.orderBy(Long.MIN_VALUE + n)
                      .writePartition(MAIL, sender(n))
                      .writePartition(MAIL, receiver(n)))
          .procedure(Types.STRING, Mix::forward)
          .postProcess(Types.STRING, outcome -> line("forward", outcome));

  static final List<TransactionFunction<Long, String>> INPUTS =
      List.of(APPEND, PAY, SAMPLE, FORWARD, Leases.LEASE, Tolls.TOLL, Tolls.INSPECT);
  static final List<TransactionFunction<Long, String>> FUNCTIONS =
      List.of(
          APPEND,
          PAY,
          SAMPLE,
          FORWARD,
          ECHO,
          COUNT,
          Leases.LEASE,
          Leases.REMIND,
          Leases.BILL,
          Leases.EVICT,
          Tolls.TOLL,
          Tolls.CLOSE,
          Tolls.INSPECT);

  static final ConsistentRead<Long> TOTAL =
      ConsistentRead.fold("total", Types.LONG, Long::sum)
          .over(ACCOUNTS, (name, balance) -> balance)
          .every(Duration.ofMillis(100));

  private Mix() {}

  static long timestampOf(long n) {
    return n / 4;
  }

  /** Tells whether one of the {@link #INPUTS} gets a number. */
  static boolean goesTo(int input, long n) {
    return switch (input) {
      case 2 -> n % 25 == 0;
      case 3 -> n % 7 == 0;
      case 4 -> n % 9 == 0;
      case 5 -> n % 11 == 0;
      case 6 -> n % 401 == 0;
      default -> n % 2 == input;
    };
  }

  static String line(Change<String, Long> change) {
    return "change " + change;
  }

  static String line(Reading<Long> reading) {
    return "total " + reading;
  }

  private static String line(String kind, Outcome<Long, ?> outcome) {
    return "%s %d %s %s"
        .formatted(kind, outcome.event(), outcome.status(), outcome.first().result());
  }

  private static String append(long n, Transaction tx) {
    StringJoiner seen = new StringJoiner(" ");
    for (long list : listsOf(n)) {
      seen.add(touch(tx, list, n, appendsTo(n, list)));
    }
    if (n % 10 == 2) {
      tx.schedule(ECHO, -n, DELAY);
    }
    if (n % 97 == 0) {
      throw new IllegalStateException("unlucky");
    }
    return n % 11 == 0 ? tx.abort("unlucky") : seen.toString();
  }

  /** Says what the list held, after a plus if the value was appended to that and else a colon. */
  private static String touch(Transaction tx, long list, long value, boolean appends) {
    long[] held = tx.get(LISTS, list);
    if (appends) {
      long[] longer = Arrays.copyOf(held, held.length + 1);
      longer[held.length] = value;
      tx.put(LISTS, list, longer);
    }
    return list
        + (appends ? "+" : ":")
        + Arrays.stream(held).mapToObj(Long::toString).collect(Collectors.joining(","));
  }

  private static String count(long n, Transaction tx) {
    tx.put(TALLY, n % 7, tx.get(TALLY, n % 7) + 1);
    tx.append(LATEST, n);
    return tx.scan(TALLY).map(row -> row.getKey() + "=" + row.getValue()).toList()
        + " "
        + tx.contents(LATEST);
  }

  /** Moves the sender's two oldest letters behind the receiver's newest, and adds one more. */
  private static String forward(long n, Transaction tx) {
    List<Map.Entry<Letter, Long>> oldest = tx.range(MAIL, sender(n)).limit(2).stream().toList();
    long place =
        tx.range(MAIL, receiver(n)).descending().limit(1).stream()
            .mapToLong(row -> row.getKey().place())
            .sum();
    for (Map.Entry<Letter, Long> letter : oldest) {
      tx.delete(MAIL, letter.getKey());
      tx.put(MAIL, new Letter(receiver(n), ++place), letter.getValue());
    }
    tx.put(MAIL, new Letter(receiver(n), ++place), n);
    // This is more than a borrower's first fetch, and has the writes above in it.
    List<Long> newest =
        tx.range(MAIL, receiver(n)).greaterThan(place - 100).stream()
            .map(Map.Entry::getValue)
            .toList();
    return n % 19 == 0
        ? tx.abort("unlucky")
        : "%d letters, hash %d".formatted(newest.size(), newest.hashCode());
  }

  /** The lists in use move on with the numbers, so that each stays short. */
  static List<Long> listsOf(long n) {
    return new SplittableRandom(n).longs(3, n / 16, n / 16 + 12).distinct().boxed().toList();
  }

  static boolean appendsTo(long n, long list) {
    return (n / 2 + list) % 3 > 0;
  }

  static String payer(long n) {
    return "account " + new SplittableRandom(n).nextInt(40);
  }

  static String payee(long n) {
    return "account " + new SplittableRandom(-n).nextInt(40);
  }

  static int sender(long n) {
    return new SplittableRandom(n).nextInt(BOXES);
  }

  static int receiver(long n) {
    return (sender(n) + new SplittableRandom(-n).nextInt(1, BOXES)) % BOXES;
  }

  /** A key of {@link #MAIL}. Public, as Flink requires of records. */
  public record Letter(int box, long place) {}
}
