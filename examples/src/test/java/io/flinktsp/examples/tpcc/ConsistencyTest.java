package io.flinktsp.examples.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.flinktsp.examples.tpcc.Schema.Customer;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import io.flinktsp.examples.tpcc.Schema.HistoryKey;
import io.flinktsp.examples.tpcc.Schema.OrderKey;
import io.flinktsp.examples.tpcc.Schema.OrderLine;
import io.flinktsp.examples.tpcc.Schema.OrderLineKey;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ConsistencyTest {
  private static final Parameters SMALL = Parameters.standard(2, 100, 3);
  private static final BigDecimal CENT = new BigDecimal("0.01");
  private static final DistrictKey DISTRICT = new DistrictKey(2, 3);
  private static final CustomerKey CUSTOMER = new CustomerKey(2, 3, 4);

  private final Database db = new Population(SMALL).database();

  @Test
  void allHoldAtFirstAndAfterThePlainLoop() {
    assertThat(Consistency.check(db, SMALL))
        .extracting(Consistency.Verdict::number)
        .containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
    assertThat(broken(db)).isEmpty();

    LongStream.range(0, 5_000)
        .mapToObj(new Terminals(SMALL)::request)
        .forEach(new PlainLoop(db)::run);

    assertThat(broken(db)).isEmpty();
  }

  @Test
  void noneHoldsWithoutRows() {
    assertThat(broken(new Database())).hasSize(12);
  }

  static Stream<Arguments> damage() {
    return Stream.of(
        damage(
            "a warehouse takes a cent alone",
            db -> db.warehouseTotals.merge(2, CENT, BigDecimal::add),
            1,
            8),
        damage(
            "an order number is skipped", db -> db.nextOrders.merge(DISTRICT, 1, Integer::sum), 2),
        damage("a new order is lost", db -> db.newOrders.remove(new OrderKey(2, 3, 25)), 3, 5, 11),
        damage(
            "the newest order is lost",
            db -> db.newOrders.remove(new OrderKey(2, 3, 30)),
            2,
            5,
            11),
        damage("a line is lost", db -> db.orderLines.remove(new OrderLineKey(2, 3, 25, 1)), 4, 6),
        damage(
            "a line is delivered alone",
            db ->
                db.orderLines.compute(
                    new OrderLineKey(2, 3, 25, 1),
                    (key, line) ->
                        new OrderLine(line.item(), 2, Instant.EPOCH, 5, line.amount(), "")),
            7,
            10,
            12),
        damage("a payment is lost", db -> db.history.remove(new HistoryKey(2, 3, 4, 1)), 8, 9, 10),
        damage(
            "a customer is credited a cent",
            db ->
                db.customers.compute(
                    CUSTOMER,
                    (key, c) ->
                        new Customer(
                            c.profile(),
                            c.balance(),
                            c.paidYearToDate().add(CENT),
                            1,
                            0,
                            c.data())),
            12));
  }

  private static Arguments damage(String name, Consumer<Database> change, Integer... broken) {
    return arguments(name, change, List.of(broken));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("damage")
  void damageBreaksJustItsConditions(
      String name, Consumer<Database> change, List<Integer> expected) {
    change.accept(db);

    assertThat(broken(db)).as(name).isEqualTo(expected);
    StringWriter output = new StringWriter();
    assertThatThrownBy(
            () -> TpccCommand.report(Consistency.check(db, SMALL), new PrintWriter(output)))
        .hasMessageEndingWith(expected.toString());
    assertThat(output.toString()).contains(expected.get(0) + " FAILS");
  }

  private static List<Integer> broken(Database db) {
    return Consistency.check(db, SMALL).stream()
        .filter(verdict -> !verdict.holds())
        .map(Consistency.Verdict::number)
        .toList();
  }
}
