package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.flinktsp.api.Batching;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;

class PartitionedFunctionsTest {
  public record Shop(String chain, UUID id) {}

  public record ItemKey(String chain, UUID id, int item) {}

  public record Order(Shop shop, int item, Shop target) {
    ItemKey key() {
      return new ItemKey(target.chain, target.id, item);
    }
  }

  private static final Shop NORTH = new Shop("acme", new UUID(0, 1));
  private static final Shop SOUTH = new Shop("acme", new UUID(0, 2));
  private static final Table<ItemKey, Long> STOCK =
      Table.of("stock", ItemKey.class, Long.class).partitionedBy("chain", "id").withDefault(0L);
  private static final TransactionFunction<Order, Outcome<Order, Void>> RESTOCK =
      inShop("restock")
          .procedure((order, tx) -> tx.put(STOCK, order.key(), tx.get(STOCK, order.key()) + 1));

  @Test
  void eachPartitionHasItsOwnNamesForTimers() {
    var order =
        inShop("order")
            .schedules(RESTOCK, Duration.ofMillis(10))
            .procedure((o, tx) -> tx.schedule(RESTOCK, "due", o, Duration.ofMillis(10)));
    try (TestDriver driver = TestDriver.builder().tables(STOCK).functions(order).build()) {
      driver.send(order, new Order(NORTH, 1, NORTH), 1);
      driver.send(order, new Order(SOUTH, 2, SOUTH), 2);
      driver.watermark(2);
      driver.restore();
      driver.send(order, new Order(NORTH, 3, NORTH), 3);
      driver.finish();

      assertThat(driver.outcomes(RESTOCK))
          .extracting(
              outcome ->
                  outcome.timestamp() + " " + outcome.event().item() + " " + outcome.status())
          .containsExactly("12 2 COMMITTED", "13 3 COMMITTED");
    }
  }

  @Test
  void eachPartitionHasItsOwnWindowAndBatches() {
    var latest = SlidingWindow.ofCount("latest", Types.INT, 3, 1);
    var sell =
        inShop("sell")
            .owns(latest)
            .batched(Batching.byCount(2, Duration.ofMillis(100)))
            .procedure(
                Types.STRING,
                (order, tx) -> {
                  tx.append(latest, order.item());
                  return tx.timestamp() + " " + tx.contents(latest);
                });
    try (TestDriver driver = TestDriver.builder().tables(STOCK).functions(sell).build()) {
      driver.send(sell, new Order(NORTH, 1, NORTH), 1);
      driver.send(sell, new Order(SOUTH, 2, SOUTH), 2);
      driver.watermark(2);
      driver.restore();
      driver.send(sell, new Order(NORTH, 3, NORTH), 3);
      driver.finish();

      assertThat(driver.outcomes(sell))
          .extracting(Outcome::result)
          .containsExactly("3 [1]", "3 [1, 3]", "102 [2]");
    }
  }

  @Test
  void aFollowUpCanLeaveItsPartitionNeitherByItsEventNorByItsKeys() {
    var order =
        inShop("order")
            .schedules(RESTOCK, Duration.ZERO)
            .procedure(
                (o, tx) ->
                    tx.schedule(
                        RESTOCK, o.item() == 1 ? new Order(SOUTH, 1, SOUTH) : o, Duration.ZERO));
    try (TestDriver driver = TestDriver.builder().tables(STOCK).functions(order).build()) {
      driver.send(order, new Order(NORTH, 1, NORTH), 1);
      driver.send(order, new Order(NORTH, 2, SOUTH), 2);
      driver.finish();

      assertThat(driver.outcomes(order).get(0).exception())
          .hasMessageContaining(
              "'restock' was scheduled in the partition "
                  + SOUTH
                  + " by a transaction in "
                  + NORTH);
      assertThat(driver.outcomes(order).get(1).isCommitted()).isTrue();
      assertThat(driver.outcomes(RESTOCK))
          .singleElement()
          .satisfies(
              outcome ->
                  assertThat(outcome.exception())
                      .hasMessageContainingAll(
                          "'restock'", "declares stock[acme, " + SOUTH.id() + "]"));
    }
  }

  @Test
  void functionsThatDisagreeAreRefused() {
    var plain = TransactionFunction.named("plain", Order.class).preProcess((o, keys) -> {});
    assertRefused(
        plain.schedules(RESTOCK, Duration.ZERO),
        "'plain' leads to 'restock', which is not partitioned by the same type");
    assertRefused(
        inShop("order").schedules(plain.procedure((o, tx) -> {}), Duration.ZERO),
        "'order' leads to 'plain'");
    assertRefused(
        inShop("order")
            .batched(Batching.byTimestamp())
            .idempotent(o -> "id", o -> "", Duration.ofDays(1)),
        "cannot be idempotent too");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              var unused =
                  TransactionFunction.named("undeclared", Order.class)
                      .partitionedBy(Shop.class, Order::shop);
            })
        .withMessageContaining("has no preProcess step");
  }

  private static TransactionFunction.Declared<Order> inShop(String name) {
    return TransactionFunction.named(name, Order.class)
        .preProcess((order, keys) -> keys.write(STOCK, order.key()))
        .partitionedBy(Shop.class, Order::shop);
  }

  private static void assertRefused(TransactionFunction.Declared<Order> function, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                TestDriver.builder()
                    .tables(STOCK)
                    .functions(function.procedure((o, tx) -> {}))
                    .build())
        .withMessageContaining(reason);
  }
}
