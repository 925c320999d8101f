package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS;
import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS_BY_NAME;
import static io.flinktsp.examples.tpcc.Tables.DISTRICTS;
import static io.flinktsp.examples.tpcc.Tables.HISTORY;
import static io.flinktsp.examples.tpcc.Tables.ITEMS;
import static io.flinktsp.examples.tpcc.Tables.NEW_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.NEXT_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDER_LINES;
import static io.flinktsp.examples.tpcc.Tables.STOCK;
import static io.flinktsp.examples.tpcc.Tables.WAREHOUSES;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TestDriver;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.tpcc.Schema.Address;
import io.flinktsp.examples.tpcc.Schema.Credit;
import io.flinktsp.examples.tpcc.Schema.Customer;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.CustomerNameKey;
import io.flinktsp.examples.tpcc.Schema.District;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import io.flinktsp.examples.tpcc.Schema.History;
import io.flinktsp.examples.tpcc.Schema.HistoryKey;
import io.flinktsp.examples.tpcc.Schema.Item;
import io.flinktsp.examples.tpcc.Schema.Name;
import io.flinktsp.examples.tpcc.Schema.Order;
import io.flinktsp.examples.tpcc.Schema.OrderKey;
import io.flinktsp.examples.tpcc.Schema.OrderLine;
import io.flinktsp.examples.tpcc.Schema.OrderLineKey;
import io.flinktsp.examples.tpcc.Schema.Profile;
import io.flinktsp.examples.tpcc.Schema.Stock;
import io.flinktsp.examples.tpcc.Schema.StockKey;
import io.flinktsp.examples.tpcc.Schema.Warehouse;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cases worked out from the specification, against a mistake that the plain loop might share. */
class WorkedExamplesTest {
  private static final Address ADDRESS = new Address("1 Quay", "", "Hull", "YO", "123411111");
  private static final DistrictKey DISTRICT = new DistrictKey(1, 2);
  private static final CustomerKey BUYER = new CustomerKey(1, 2, 1);

  private final TestDriver driver =
      TestDriver.builder()
          .tables(Tables.all().toArray(new Table<?, ?>[0]))
          .functions(NewOrder.FUNCTION, Payment.FUNCTION)
          .build();

  @BeforeEach
  void load() {
    driver.put(WAREHOUSES, 1, new Warehouse("North", ADDRESS, decimal("0.1000")));
    driver.put(DISTRICTS, DISTRICT, new District("Docks", ADDRESS, decimal("0.0500")));
    driver.put(NEXT_ORDERS, DISTRICT, 3001);
    List<String> firstNames = List.of("Dee", "Cy", "Ann", "Bob");
    for (int c = 1; c <= firstNames.size(); c++) {
      Name name = new Name(firstNames.get(c - 1), "OE", "BARBARBAR");
      Profile profile =
          new Profile(
              name,
              ADDRESS,
              "1",
              Instant.EPOCH,
              Credit.BAD,
              decimal("50000.00"),
              decimal("0.2000"));
      driver.put(
          CUSTOMERS,
          new CustomerKey(1, 2, c),
          new Customer(profile, decimal("-10.00"), decimal("10.00"), 1, 0, "x".repeat(495)));
      driver.put(CUSTOMERS_BY_NAME, new CustomerNameKey(1, 2, name.last(), name.first(), c), true);
    }
    driver.put(ITEMS, 7, new Item(1, "Rope", decimal("2.50"), "an ORIGINAL"));
    driver.put(
        STOCK, new StockKey(1, 7), new Stock(15, List.of("a", "b"), 0, 0, 0, "ORIGINAL too"));
    driver.put(STOCK, new StockKey(2, 7), new Stock(50, List.of("c", "d"), 0, 0, 0, "generic"));
  }

  @AfterEach
  void close() {
    driver.close();
  }

  @Test
  void aNewOrderRestocksBelowTenAndTaxesTheDiscountedSum() {
    Answer.NewOrder answer =
        run(
                NewOrder.FUNCTION,
                new Request.NewOrder(
                    0,
                    BUYER,
                    List.of(
                        new Request.Line(7, 1, 5),
                        new Request.Line(7, 1, 1),
                        new Request.Line(7, 2, 4))))
            .result();

    assertThat(answer.lines()).extracting(Answer.Line::stockLeft).containsExactly(10, 100, 46);
    assertThat(answer.lines()).extracting(Answer.Line::brand).containsExactly(true, true, false);
    assertThat(answer.total()).isEqualTo("23.00"); // 25.00 * 0.8 * 1.15
    assertThat(driver.find(ORDERS, new OrderKey(1, 2, 3001)))
        .contains(new Order(1, Instant.ofEpochMilli(5), null, 3, false));
    assertThat(driver.find(ORDER_LINES, new OrderLineKey(1, 2, 3001, 3)))
        .contains(new OrderLine(7, 2, null, 4, decimal("10.00"), "d"));
    assertThat(driver.find(STOCK, new StockKey(2, 7)))
        .contains(new Stock(46, List.of("c", "d"), 4, 1, 1, "generic"));
  }

  @Test
  void anUnusedItemRollsTheOrderBack() {
    var outcome =
        run(
            NewOrder.FUNCTION,
            new Request.NewOrder(
                0, BUYER, List.of(new Request.Line(7, 1, 5), new Request.Line(8, 1, 1))));

    assertThat(outcome.reason())
        .isEqualTo("Item number is not valid: order 3001 of BARBARBAR, credit BAD");
    assertThat(driver.find(NEXT_ORDERS, DISTRICT)).contains(3001);
    assertThat(driver.find(STOCK, new StockKey(1, 7)).orElseThrow().quantity()).isEqualTo(15);
    assertThat(driver.find(NEW_ORDERS, new OrderKey(1, 2, 3001))).isEmpty();
  }

  @Test
  void aPaymentByNameTakesTheSecondOfFourAndNotesBadCredit() {
    Answer.Payment answer =
        run(
                Payment.FUNCTION,
                new Request.Payment(
                    0,
                    DISTRICT,
                    new Request.CustomerQuery(1, 2, null, "BARBARBAR"),
                    decimal("12.34")))
            .result();

    assertThat(answer.profile().name().first()).isEqualTo("Bob");
    assertThat(answer.balance()).isEqualTo("-22.34");
    assertThat(answer.data()).startsWith("4 2 1 2 1 12.34|x").hasSize(200);
    assertThat(driver.find(CUSTOMERS, answer.customer()).orElseThrow().data()).hasSize(500);
    assertThat(driver.find(HISTORY, new HistoryKey(1, 2, 4, 2)))
        .contains(
            new History(DISTRICT, Instant.ofEpochMilli(5), decimal("12.34"), "North    Docks"));
  }

  private <R, A> Outcome<R, A> run(TransactionFunction<R, Outcome<R, A>> function, R request) {
    driver.send(function, request, 5);
    driver.watermark(5);
    return driver.outcomes(function).get(0);
  }

  private static BigDecimal decimal(String text) {
    return new BigDecimal(text);
  }
}
