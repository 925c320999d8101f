package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinktsp.api.Index;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Range;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class IndexesTest {
  public record User(String email, String city, BigDecimal limit) {}

  public record OrderKey(UUID shop, long number) {}

  public enum Stage {
    OPEN,
    PAID
  }

  public record Due(Stage stage, LocalDate day) {}

  public record Order(String reference, Due due) {}

  private static final Index<User> BY_EMAIL = Index.unique("email", String.class, User::email);
  private static final Index<User> BY_CITY = Index.of("city", String.class, User::city);
  private static final Index<User> BY_LIMIT = Index.unique("limit", BigDecimal.class, User::limit);
  private static final Table<Long, User> USERS =
      Table.of("users", Long.class, User.class)
          .withIndex(BY_EMAIL)
          .withIndex(BY_CITY)
          .withIndex(BY_LIMIT);

  private static final Index<Order> BY_REFERENCE =
      Index.unique("reference", String.class, Order::reference);
  private static final Index<Order> BY_DUE = Index.of("due", Due.class, Order::due);
  private static final Table<OrderKey, Order> ORDERS =
      Table.of("orders", OrderKey.class, Order.class)
          .partitionedBy("shop")
          .withLocalIndex(BY_REFERENCE)
          .withLocalIndex(BY_DUE);

  private static final Index<String> BY_TOKEN =
      Index.unique("token", String.class, token -> token.toLowerCase(Locale.ROOT));
  private static final Table<String, String> SESSIONS =
      Table.of("sessions", String.class, String.class)
          .withExpiry(Duration.ofMillis(10))
          .withIndex(BY_TOKEN);

  private static final UUID SHOP = new UUID(1, 1);
  private static final UUID OTHER = new UUID(2, 2);
  private static final LocalDate DAY = LocalDate.of(2030, 1, 1);
  private static final String EMAIL_TAKEN = "rejected: " + BY_EMAIL.rejection();

  private final Scripted script =
      new Scripted(
          TestDriver.builder().tables(USERS, ORDERS, SESSIONS).set(TspOptions.CACHE_ROWS, 4));

  @AfterEach
  void close() {
    script.close();
  }

  @Test
  void aTakenValueRejectsTheTransactionUntilItsRowLetsGo() {
    assertThat(signUp(1, "ann@x")).isEqualTo("done");
    script.driver.restore();

    assertThat(signUp(2, "ann@x")).isEqualTo(EMAIL_TAKEN);
    assertThat(script.driver.find(USERS, 2L)).isEmpty();
    assertThat(signUp(1, "ann@x")).as("its own value").isEqualTo("done");
    assertThat(signUp(1, "ann@y")).isEqualTo("done");
    assertThat(signUp(2, "ann@x")).isEqualTo("done");
    assertThat(owners("ann@x", "ann@y")).isEqualTo("[Optional[2], Optional[1]]");
  }

  @Test
  void theRejectionHasACode() {
    Outcome<String, Void> outcome = Outcome.rejected("event", 1, BY_EMAIL.rejection());

    assertThat(outcome.code()).isEqualTo(Outcome.Code.VALUE_TAKEN);
    assertThat(outcome.reason()).contains("'email'");
    assertThat(Outcome.rejected("event", 1, Outcome.CONFLICT).code())
        .isEqualTo(Outcome.Code.CONFLICT);
    assertThat(Outcome.rejected("event", 1, Outcome.TOO_FAR_AHEAD).code())
        .isEqualTo(Outcome.Code.TOO_FAR_AHEAD);
    assertThat(Outcome.rejected("event", 1, "taken: the user's own words").code()).isNull();
  }

  @Test
  void twoRowsSwapTheirValuesUnlessTheTransactionAborts() {
    signUp(1, "a");
    signUp(2, "b");

    assertThat(swap(true)).isEqualTo("rejected: no");
    assertThat(owners("a", "b")).isEqualTo("[Optional[1], Optional[2]]");
    assertThat(swap(false)).isEqualTo("done");
    assertThat(owners("a", "b")).isEqualTo("[Optional[2], Optional[1]]");
  }

  @Test
  void aLookupSeesOwnWritesAndLeavesOutNulls() {
    signUp(1, "a");

    assertThat(
            script.run(
                tx -> {
                  tx.delete(USERS, 1L);
                  tx.put(USERS, 3L, new User("a", "Oslo", null));
                  tx.put(USERS, 2L, new User(null, "Oslo", null));
                  tx.put(USERS, 4L, new User(null, "Bergen", null));
                  return List.of(
                      tx.rangeBy(USERS, BY_EMAIL).keys().toList(),
                      tx.rangeBy(USERS, BY_CITY).keys().toList(),
                      tx.rangeBy(USERS, BY_CITY, "Oslo").descending().keys().toList());
                }))
        .isEqualTo("[[3], [4, 2, 3], [3, 2]]");
  }

  @Test
  void decimalsThatDifferOnlyInScaleAreOneValue() {
    script.driver.put(USERS, 1L, new User(null, null, new BigDecimal("1.0")));

    assertThat(script.run(tx -> tx.lookup(USERS, BY_LIMIT, BigDecimal.ONE)))
        .isEqualTo("Optional[1]");
    assertThat(script.run(tx -> put(tx, USERS, 2L, new User(null, null, new BigDecimal("1.00")))))
        .isEqualTo("rejected: " + BY_LIMIT.rejection());
  }

  @Test
  void aReaderDeclaresTheIndexAndGetsKeysButNoUndeclaredRows() {
    signUp(1, "a");

    assertThat(
            script.run(
                keys -> keys.readIndex(USERS, BY_EMAIL), tx -> tx.lookup(USERS, BY_EMAIL, "a")))
        .isEqualTo("Optional[1]");
    assertThat(
            script.run(
                keys -> keys.readIndex(USERS, BY_EMAIL),
                tx -> tx.rangeBy(USERS, BY_EMAIL).stream().toList()))
        .startsWith("failed: The key 1 of table 'users' was used, but");
    assertThat(script.run(keys -> keys.read(USERS, 1L), tx -> tx.lookup(USERS, BY_EMAIL, "a")))
        .isEqualTo(
            "failed: The index 'email' of table 'users' was used, but pre-process did not declare it");
  }

  @Test
  void aLocalIndexIsUniqueWithinEachPartition() {
    assertThat(order(SHOP, 1, "r", Stage.OPEN, 0)).isEqualTo("done");
    assertThat(order(OTHER, 1, "r", Stage.OPEN, 0)).isEqualTo("done");
    assertThat(order(SHOP, 2, "r", Stage.OPEN, 0))
        .isEqualTo("rejected: " + BY_REFERENCE.rejection());

    assertThat(inShop(tx -> tx.lookup(ORDERS, BY_REFERENCE, SHOP, "r").orElseThrow()))
        .isEqualTo(new OrderKey(SHOP, 1).toString());
    assertThat(inShop(tx -> tx.lookup(ORDERS, BY_REFERENCE, OTHER, "r")))
        .startsWith("failed: The partition " + OTHER + " of index 'reference'");
    assertThat(script.run(tx -> tx.rangeBy(ORDERS, BY_REFERENCE).keys().count())).isEqualTo("2");
  }

  @Test
  void aRangeGoesByComponentsOrWholeValuesAndPagesByKey() {
    for (int number = 0; number < 12; number++) {
      order(SHOP, number, "r" + number, number % 2 == 0 ? Stage.OPEN : Stage.PAID, 2 - number / 4);
    }
    script.driver.restore();

    assertThat(numbers(tx -> tx.rangeBy(ORDERS, BY_DUE, SHOP, Stage.OPEN)))
        .isEqualTo("[8, 10, 4, 6, 0, 2]");
    assertThat(
            numbers(
                tx ->
                    tx.rangeBy(ORDERS, BY_DUE, SHOP, Stage.PAID)
                        .atMost(DAY.plusDays(1))
                        .descending()
                        .limit(3)))
        .isEqualTo("[7, 5, 11]");
    assertThat(numbers(tx -> tx.rangeBy(ORDERS, BY_DUE, SHOP, new Due(Stage.PAID, DAY))))
        .isEqualTo("[9, 11]");
    assertThat(
            numbers(
                tx ->
                    tx.rangeBy(ORDERS, BY_DUE, SHOP)
                        .greaterThan(new Due(Stage.OPEN, DAY.plusDays(2)), new OrderKey(SHOP, 0))
                        .limit(2)))
        .isEqualTo("[2, 9]");
    assertThat(numbers(tx -> tx.rangeBy(ORDERS, BY_DUE, SHOP, "OPEN")))
        .isEqualTo(
            "failed: The component 'stage' of index 'due' of table 'orders' is of the type Stage, but was given the String OPEN");
  }

  @Test
  void aStreamKeepsTheRowsAsTheyWereWhenItWasMade() {
    order(SHOP, 1, "a", Stage.OPEN, 0);
    order(SHOP, 2, "b", Stage.OPEN, 0);

    assertThat(
            inShop(
                tx -> {
                  tx.put(ORDERS, new OrderKey(SHOP, 2), new Order("c", null));
                  var rows = tx.rangeBy(ORDERS, BY_REFERENCE, SHOP).stream();
                  tx.put(ORDERS, new OrderKey(SHOP, 2), new Order("d", null));
                  tx.delete(ORDERS, new OrderKey(SHOP, 1));
                  return rows.map(row -> row.getValue().reference()).toList();
                }))
        .isEqualTo("[a, c]");
  }

  @Test
  void anEntryExpiresWithItsRowAndIsProlongedWithIt() {
    script.run(tx -> put(tx, SESSIONS, "one", "T"));
    script.skipTo(9);
    script.run(tx -> put(tx, SESSIONS, "one", "t"));

    script.skipTo(19);
    assertThat(script.run(tx -> put(tx, SESSIONS, "two", "t")))
        .isEqualTo("rejected: " + BY_TOKEN.rejection());
    assertThat(script.run(tx -> put(tx, SESSIONS, "two", "t"))).isEqualTo("done");
    assertThat(script.run(tx -> tx.rangeBy(SESSIONS, BY_TOKEN).keys().toList())).isEqualTo("[two]");
  }

  @Test
  void operationsKeepAnIndexToo() {
    var rename =
        TransactionFunction.named("rename", Long.class)
            .preProcess((id, keys) -> keys.write(USERS, id))
            .operations(
                User.class, (id, ops) -> ops.write(USERS, id, new User("same", null, null)));
    try (TestDriver driver =
        TestDriver.builder()
            .tables(USERS)
            .functions(rename)
            .set(TspOptions.WORKERS, 2)
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .build()) {
      LongStream.range(0, 50).forEach(id -> driver.send(rename, id, id));
      driver.finish();

      assertThat(driver.outcomes(rename))
          .filteredOn(Outcome::isCommitted)
          .extracting(Outcome::event)
          .containsExactly(0L);
    }
  }

  @Test
  void aRowThatTheDriverPutsIsIndexed() {
    script.driver.put(USERS, 1L, new User("a", null, null));
    script.driver.put(USERS, 1L, new User("b", null, null));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> script.driver.put(USERS, 2L, new User("b", null, null)))
        .withMessageContainingAll("'email'", "1 and 2");
    assertThat(owners("a", "b")).isEqualTo("[Optional.empty, Optional[1]]");
  }

  @Test
  void aSelectorThatThrowsOrWaversFailsTheTransaction() {
    Table<Long, String> table =
        Table.of("t", Long.class, String.class)
            .withIndex(
                Index.of(
                    "odd",
                    Long.class,
                    text -> text.isEmpty() ? System.nanoTime() : Long.parseLong(text)));
    try (Scripted other = new Scripted(TestDriver.builder().tables(table))) {
      assertThat(other.run(tx -> catchThrowable(() -> tx.put(table, 1L, "x"))))
          .startsWith("failed: For input string");
      assertThat(other.run(tx -> put(tx, table, 1L, ""))).isEqualTo("done");
      assertThat(other.run(tx -> put(tx, table, 1L, "7")))
          .startsWith("failed: The index 'odd' of table 't' does not match a row");
    }
  }

  @Test
  void anIndexThatCannotWorkIsRefused() {
    Table<Long, User> plain = Table.of("users", Long.class, User.class);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Scripted(TestDriver.builder().tables(plain.withLocalIndex(BY_EMAIL))))
        .withMessageContaining("has no partitions");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> plain.withIndex(BY_EMAIL).withIndex(BY_EMAIL))
        .withMessageContaining("two indexes named 'email'");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                new Scripted(
                    TestDriver.builder()
                        .tables(
                            plain.withIndex(
                                Index.of(
                                    "map", Types.MAP(Types.INT, Types.INT), user -> Map.of())))))
        .withMessageContaining("index 'map' of table 'users'");
    assertThat(
            script.run(
                tx ->
                    tx.lookup(
                        SESSIONS,
                        Index.<String, String>of("other", String.class, text -> text),
                        "a")))
        .startsWith("failed: Table 'sessions' has no index 'other'");
  }

  private String signUp(long id, String email) {
    return script.run(
        keys -> keys.write(USERS, id), tx -> put(tx, USERS, id, new User(email, null, null)));
  }

  private String swap(boolean aborts) {
    return script.run(
        keys -> keys.write(USERS, 1L).write(USERS, 2L),
        tx -> {
          User first = tx.get(USERS, 1L);
          tx.put(USERS, 1L, tx.get(USERS, 2L));
          tx.put(USERS, 2L, first);
          return aborts ? tx.abort("no") : "done";
        });
  }

  private String owners(String... emails) {
    return script.run(
        tx -> Stream.of(emails).map(email -> tx.lookup(USERS, BY_EMAIL, email)).toList());
  }

  private String order(UUID shop, long number, String reference, Stage stage, int days) {
    OrderKey key = new OrderKey(shop, number);
    return script.run(
        keys -> keys.write(ORDERS, key),
        tx -> put(tx, ORDERS, key, new Order(reference, new Due(stage, DAY.plusDays(days)))));
  }

  private String inShop(Function<Transaction, Object> access) {
    return script.run(keys -> keys.writePartition(ORDERS, SHOP), access);
  }

  private String numbers(Function<Transaction, Range<OrderKey, Order>> range) {
    return script.run(
        keys -> keys.readPartition(ORDERS, SHOP),
        tx -> range.apply(tx).stream().map(row -> row.getKey().number()).toList());
  }

  private static <K, V> String put(Transaction tx, Table<K, V> table, K key, V value) {
    tx.put(table, key, value);
    return "done";
  }
}
