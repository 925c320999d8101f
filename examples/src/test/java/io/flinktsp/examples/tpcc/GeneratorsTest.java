package io.flinktsp.examples.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.flinktsp.examples.tpcc.Schema.Credit;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GeneratorsTest {
  private static final Parameters SMALL = Parameters.standard(3, 50, 7);
  private static final List<Request> REQUESTS = requests(SMALL, 50_000);

  @Test
  void requestsComeInTheStandardMix() {
    assertPercent(REQUESTS, Request.NewOrder.class::isInstance, 45, 1);
    assertPercent(REQUESTS, Request.Payment.class::isInstance, 43, 1);
    assertPercent(REQUESTS, Request.OrderStatus.class::isInstance, 4, 0.4);
    assertPercent(REQUESTS, Request.Delivery.class::isInstance, 4, 0.4);
    assertPercent(REQUESTS, Request.StockLevel.class::isInstance, 4, 0.4);
  }

  @Test
  void newOrdersHaveTheSpecifiedLines() {
    List<Request.NewOrder> orders = only(Request.NewOrder.class);
    List<Boolean> remote =
        orders.stream()
            .flatMap(
                order ->
                    order.lines().stream()
                        .map(line -> line.supplyWarehouse() != order.customer().warehouse()))
            .toList();

    assertThat(orders.stream().map(order -> order.lines().size()).distinct())
        .containsExactlyInAnyOrder(5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    assertPercent(remote, isRemote -> isRemote, 1, 0.1);
    assertPercent(
        orders,
        order -> order.lines().get(order.lines().size() - 1).item() > SMALL.items(),
        1,
        0.25);
  }

  @Test
  void paymentsHaveTheSpecifiedCustomers() {
    List<Request.Payment> payments = only(Request.Payment.class);

    assertPercent(payments, payment -> payment.customer().lastName() != null, 60, 1.5);
    assertPercent(
        payments,
        payment -> payment.customer().warehouse() != payment.district().warehouse(),
        15,
        1);
  }

  @Test
  void nuRandFavoursNumbersWhoseLowBitsAreSet() {
    Dice dice = new Dice(1, 0);
    List<Integer> draws =
        Stream.generate(() -> dice.nonUniform(255, 3, 0, 255)).limit(50_000).toList();

    // Each of eight bits is set with a chance of 3/4, and the constant turns 255 into 2.
    assertPercent(draws, draw -> draw == 2, 100 * Math.pow(0.75, 8), 0.5);
    assertThat(Dice.lastName(371)).isEqualTo("PRICALLYOUGHT");
  }

  @Test
  void theSeedDecidesEverything() {
    Parameters other = Parameters.standard(3, 50, 8);

    assertThat(requests(SMALL, 100))
        .isEqualTo(REQUESTS.subList(0, 100))
        .isNotEqualTo(requests(other, 100));
    assertThat(new Population(SMALL).database().customers)
        .isEqualTo(new Population(SMALL).database().customers)
        .isNotEqualTo(new Population(other).database().customers);
  }

  @Test
  void thePopulationHasTheSpecifiedRows() {
    Database db = new Population(Parameters.standard(1, 10, 7)).database();

    assertThat(db.items).hasSize(10_000);
    assertThat(db.stock).hasSize(10_000);
    assertThat(db.customers).hasSize(3_000);
    assertThat(db.newOrders).hasSize(900);
    assertThat(
            db.ordersByCustomer.keySet().stream()
                .map(key -> new CustomerKey(key.warehouse(), key.district(), key.customer()))
                .collect(Collectors.toSet()))
        .isEqualTo(db.customers.keySet());
    assertThat(db.orders).hasSize(3_000);
    assertPercent(db.items.values(), item -> item.data().contains("ORIGINAL"), 10, 1);
    assertPercent(db.customers.values(), row -> row.profile().credit() == Credit.BAD, 10, 2);
  }

  private static List<Request> requests(Parameters parameters, int count) {
    return LongStream.range(0, count).mapToObj(new Terminals(parameters)::request).toList();
  }

  private static <R> List<R> only(Class<R> kind) {
    return REQUESTS.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private static <T> void assertPercent(
      Collection<T> all, Predicate<T> some, double percent, double tolerance) {
    assertThat(100.0 * all.stream().filter(some).count() / all.size())
        .isCloseTo(percent, within(tolerance));
  }
}
