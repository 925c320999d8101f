package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static io.flinktsp.Bank.TRANSFER;
import static io.flinktsp.Bank.summary;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.Bank.Deposit;
import io.flinktsp.Bank.Transfer;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Schedule;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The kinds of trouble that transactions exist to prevent, on every schedule. */
@ParameterizedClass
@EnumSource(Schedule.class)
@Timeout(120)
class AtomicityTest {
  private static final Table<Integer, Long> STOCK =
      Table.of("stock", Integer.class, Long.class)
          .withDefault(0L)
          .withInvariant(units -> units >= 0, "sold out");
  private static final Table<Integer, Long> RESERVED =
      Table.of("reserved", Integer.class, Long.class).withDefault(0L);

  @Parameter Schedule schedule;

  @Test
  void aTransferToOneselfCommitsAndChangesNothing() {
    try (TestDriver driver = driver(TRANSFER).build()) {
      driver.put(ACCOUNTS, "ann", 100L);
      driver.send(TRANSFER, new Transfer("ann", "ann", 10), 1);
      driver.finish();

      assertThat(summary(driver.outcomes(TRANSFER))).containsExactly("COMMITTED 100");
      assertThat(driver.find(ACCOUNTS, "ann")).contains(100L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"abort", "throw", "break the invariant", "commit without put"})
  void aChangeInPlaceIsLostUnlessPutAndCommitted(String ending) {
    Table<String, List<String>> lists =
        Table.of("lists", Types.STRING, Types.LIST(Types.STRING))
            .withDefault(List.of("default"))
            .withInvariant(list -> !list.contains("break the invariant"), "broken");
    var append =
        TransactionFunction.named("append", String.class)
            .preProcess((how, keys) -> keys.write(lists, "old").write(lists, "new"))
            .procedure(
                Types.STRING,
                (how, tx) -> {
                  String before = tx.get(lists, "old") + " " + tx.get(lists, "new");
                  for (String key : List.of("old", "new")) {
                    List<String> list = tx.get(lists, key);
                    list.add(how);
                    if (!how.equals("commit without put")) {
                      tx.put(lists, key, list);
                    }
                  }
                  if (how.equals("throw")) {
                    throw new IllegalStateException();
                  }
                  return how.equals("abort") ? tx.abort("no") : before;
                });
    try (TestDriver driver = driver(append).tables(lists).build()) {
      driver.put(lists, "old", new ArrayList<>(List.of("a")));
      driver.send(append, ending, 1);
      driver.send(append, "commit without put", 2);
      driver.watermark(2);
      assertThat(driver.outcomes(append).get(1).result()).isEqualTo("[a] [default]");
      driver.restore();

      assertThat(driver.find(lists, "old")).contains(List.of("a"));
      assertThat(driver.find(lists, "new")).isEmpty();
    }
  }

  @Test
  void theFirstOrdersGetTheStockOfAnotherStream() {
    List<Integer> times = new ArrayList<>(IntStream.rangeClosed(1, 100).boxed().toList());
    Collections.shuffle(times, new Random(3));
    try (TestDriver driver = driver(DEPOSIT, TRANSFER).build()) {
      times.forEach(time -> driver.send(TRANSFER, new Transfer("shop", "buyer " + time, 1), time));
      driver.send(DEPOSIT, new Deposit("shop", 10), 0);
      driver.finish();

      assertThat(driver.outcomes(TRANSFER))
          .hasSize(100)
          .filteredOn(Outcome::isCommitted)
          .extracting(Outcome::timestamp)
          .containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L);
    }
  }

  @Test
  void nobodySeesOneTableChangedWithoutTheOther() {
    var ship =
        TransactionFunction.named("ship", Integer.class)
            .preProcess((item, keys) -> keys.write(STOCK, item).write(RESERVED, item))
            .procedure(
                (item, tx) -> {
                  tx.put(RESERVED, item, tx.get(RESERVED, item) - 1);
                  Thread.sleep(0, 1);
                  tx.put(STOCK, item, tx.get(STOCK, item) - 1);
                });
    var free =
        TransactionFunction.named("free", Integer.class)
            .preProcess((item, keys) -> keys.read(STOCK, item).read(RESERVED, item))
            .operations(
                Types.LONG,
                (item, ops) ->
                    ops.read(STOCK, item).with(ops.read(RESERVED, item), Math::subtractExact));
    try (TestDriver driver = driver(ship, free).build()) {
      for (int item = 0; item < 4; item++) {
        driver.put(STOCK, item, 20L);
        driver.put(RESERVED, item, 15L);
      }
      for (int time = 0; time < 100; time++) {
        driver.send(ship, time % 4, time);
        driver.send(free, time % 3, time);
      }
      driver.finish();

      assertThat(summary(driver.outcomes(free))).hasSize(100).containsOnly("COMMITTED 5");
      assertThat(driver.outcomes(ship)).filteredOn(Outcome::isCommitted).hasSize(80);
    }
  }

  /** Twenty of the largest carts have more accesses than one wave takes. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 16, 17, 33, 5_000})
  void aCartWithRepeatsIsAllOrNothing(int size) {
    var buy =
        TransactionFunction.named("buy", int[].class)
            .preProcess(
                (cart, keys) -> {
                  for (int item : cart) {
                    keys.read(STOCK, item).write(RESERVED, item).write(STOCK, item);
                  }
                })
            .procedure(
                (cart, tx) -> {
                  for (int item : cart) {
                    tx.put(STOCK, item, tx.get(STOCK, item) - 1);
                    tx.put(RESERVED, item, tx.get(RESERVED, item) + 1);
                  }
                });
    int items = size - size / 10;
    int[] cart = IntStream.range(0, size).map(line -> line % items).toArray();
    try (TestDriver driver = driver(buy).set(TspOptions.CACHE_ROWS, 10).build()) {
      // Only the last item runs out, after 12 carts.
      IntStream.range(0, items).forEach(i -> driver.put(STOCK, i, i == items - 1 ? 12L : 100L));
      IntStream.range(0, 20).forEach(time -> driver.send(buy, cart, time));
      driver.finish();

      assertThat(summary(driver.outcomes(buy)).subList(0, 12)).containsOnly("COMMITTED null");
      assertThat(summary(driver.outcomes(buy)).subList(12, 20)).containsOnly("REJECTED sold out");
      for (int item = 0; item < items; item++) {
        long sold = item < size - items ? 24 : 12;
        assertThat(driver.find(RESERVED, item)).contains(sold);
        assertThat(driver.find(STOCK, item)).contains(item == items - 1 ? 0 : 100 - sold);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 97, 1_031, 4_099})
  void oneFeeAccountInEveryTransactionWithMostAborting(int batch) {
    var pay =
        TransactionFunction.named("pay", Integer.class)
            .preProcess((n, keys) -> keys.write(ACCOUNTS, "fees").write(STOCK, n % 50))
            .procedure(
                Types.LONG,
                (n, tx) -> {
                  long fees = tx.get(ACCOUNTS, "fees") + n;
                  tx.put(ACCOUNTS, "fees", fees);
                  tx.put(STOCK, n % 50, fees);
                  return n % 10 == 0 ? fees : tx.<Long>abort("declined");
                });
    List<String> expected = new ArrayList<>();
    try (TestDriver driver = driver(pay).build()) {
      long fees = 0;
      for (int n = 1; n <= Math.max(2 * batch, 200); n++) {
        fees += n % 10 == 0 ? n : 0;
        expected.add(n % 10 == 0 ? "COMMITTED " + fees : "REJECTED declined");
        driver.send(pay, n, 2L * n);
        if (n % batch == 0) {
          driver.watermark(2L * n);
          driver.watermark(2L * n + 1); // An empty batch.
        }
      }
      driver.finish();

      assertThat(summary(driver.outcomes(pay))).isEqualTo(expected);
      assertThat(driver.find(ACCOUNTS, "fees")).contains(fees);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void missingDefaultDeletedAndRewrittenRowsAreToldApart(boolean restore) {
    var edit =
        TransactionFunction.named("edit", Transfer.class)
            .preProcess((t, keys) -> keys.write(ACCOUNTS, t.to()))
            .procedure(
                Types.STRING,
                (t, tx) -> {
                  if (t.from().equals("put")) {
                    tx.put(ACCOUNTS, t.to(), t.amount());
                  } else if (t.from().equals("delete")) {
                    tx.delete(ACCOUNTS, t.to());
                  }
                  return tx.find(ACCOUNTS, t.to()).isPresent() + " " + tx.get(ACCOUNTS, t.to());
                });
    List<String> rows = List.of("missing", "default", "deleted", "rewritten");
    try (TestDriver driver = driver(edit).build()) {
      driver.put(ACCOUNTS, "deleted", 5L);
      driver.put(ACCOUNTS, "rewritten", 5L);
      driver.restore();
      driver.send(edit, new Transfer("read", "missing", 0), 1);
      driver.send(edit, new Transfer("put", "default", 0), 1);
      driver.send(edit, new Transfer("delete", "deleted", 0), 1);
      driver.send(edit, new Transfer("delete", "rewritten", 0), 1);
      driver.send(edit, new Transfer("put", "rewritten", 7), 1);
      driver.watermark(1);
      if (restore) {
        driver.restore();
      }
      rows.forEach(row -> driver.send(edit, new Transfer("read", row, 0), 2));
      driver.finish();

      assertThat(driver.outcomes(edit).subList(5, 9))
          .extracting(Outcome::result)
          .containsExactly("false 0", "true 0", "false 0", "true 7");
      assertThat(rows.stream().map(row -> driver.find(ACCOUNTS, row)))
          .containsExactly(Optional.empty(), Optional.of(0L), Optional.empty(), Optional.of(7L));
    }
  }

  @Test
  void amountsBeyond64BitsOrWith18DecimalsAreExact() {
    Table<String, BigDecimal> ether =
        Table.of("ether", String.class, BigDecimal.class).withDefault(BigDecimal.ZERO);
    Table<BigInteger, BigInteger> wei =
        Table.of("wei", BigInteger.class, BigInteger.class).withDefault(BigInteger.ZERO);
    BigInteger address = BigInteger.TWO.pow(159);
    var add =
        TransactionFunction.named("add", BigDecimal.class)
            .preProcess((amount, keys) -> keys.write(ether, "ann").write(wei, address))
            .operations(
                Types.BIG_DEC,
                (amount, ops) -> {
                  ops.modify(wei, address, amount.movePointRight(18).toBigIntegerExact()::add);
                  return ops.modify(ether, "ann", amount::add);
                });
    try (TestDriver driver = driver(add).tables(ether, wei).build()) {
      driver.send(add, new BigDecimal("18446744073709551615.999999999999999999"), 1);
      driver.send(add, new BigDecimal("0.000000000000000002"), 2);
      driver.watermark(1);
      driver.restore();
      driver.finish();

      assertThat(driver.find(ether, "ann"))
          .contains(new BigDecimal("18446744073709551616.000000000000000001"));
      assertThat(driver.find(wei, address))
          .contains(new BigInteger("18446744073709551616000000000000000001"));
      assertThat(driver.find(wei, address.add(BigInteger.TWO.pow(64)))).isEmpty();
    }
  }

  private TestDriver.Builder driver(TransactionFunction<?, ?>... functions) {
    return TestDriver.builder()
        .tables(ACCOUNTS, STOCK, RESERVED)
        .functions(functions)
        .set(TspOptions.WORKERS, 4)
        .set(TspOptions.SCHEDULE, schedule);
  }
}
