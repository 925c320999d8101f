package io.flinktsp.examples.tpcc;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys and rows of clause 1.3. Money has two decimals, and rates have four. */
public final class Schema {
  /** Districts are numbered from 1 in each warehouse. */
  public static final int DISTRICTS_PER_WAREHOUSE = 10;

  private Schema() {}

  /**
   * Spreads the keys of the large tables over the plain loop's hash maps. A record's own hash
   * multiplies by only 31, so runs of small numbers collide. Tables need no such help.
   */
  private static int hash(int a, int b, int c, int d) {
    int odd = 0x9e3779b1;
    return ((a * odd + b) * odd + c) * odd + d;
  }

  public record DistrictKey(int warehouse, int district) {}

  public record CustomerKey(int warehouse, int district, int customer) {
    @Override
    public int hashCode() {
      return hash(warehouse, district, customer, 0);
    }
  }

  /** Sorts the customers who share a last name by their first. */
  public record CustomerNameKey(
      int warehouse, int district, String last, String first, int customer) {}

  /** Sorts a customer's orders by age. */
  public record CustomerOrderKey(int warehouse, int district, int customer, int order) {}

  /** The specification gives history no key. This one numbers each customer's payments from 1. */
  public record HistoryKey(int warehouse, int district, int customer, int payment) {
    @Override
    public int hashCode() {
      return hash(warehouse, district, customer, payment);
    }
  }

  public record OrderKey(int warehouse, int district, int order) {
    @Override
    public int hashCode() {
      return hash(warehouse, district, order, 0);
    }
  }

  public record OrderLineKey(int warehouse, int district, int order, int number) {
    @Override
    public int hashCode() {
      return hash(warehouse, district, order, number);
    }
  }

  public record StockKey(int warehouse, int item) {
    @Override
    public int hashCode() {
      return hash(warehouse, item, 0, 0);
    }
  }

  public record Address(String street1, String street2, String city, String state, String zip) {}

  public record Name(String first, String middle, String last) {}

  public enum Credit {
    GOOD,
    BAD
  }

  public record Warehouse(String name, Address address, BigDecimal tax) {}

  public record District(String name, Address address, BigDecimal tax) {}

  /** What no transaction changes about a customer. */
  public record Profile(
      Name name,
      Address address,
      String phone,
      Instant since,
      Credit credit,
      BigDecimal creditLimit,
      BigDecimal discount) {}

  public record Customer(
      Profile profile,
      BigDecimal balance,
      BigDecimal paidYearToDate,
      int payments,
      int deliveries,
      String data) {}

  /** A payment, with the district that took it, which need not be the customer's. */
  public record History(DistrictKey paidAt, Instant date, BigDecimal amount, String data) {}

  /** An order, which has no carrier until it is delivered. */
  public record Order(
      int customer, Instant entered, @Nullable Integer carrier, int lineCount, boolean allLocal) {}

  public record OrderLine(
      int item,
      int supplyWarehouse,
      @Nullable Instant delivered,
      int quantity,
      BigDecimal amount,
      String districtInfo) {}

  public record Item(int image, String name, BigDecimal price, String data) {}

  /** An item in a warehouse, with a text for each of the ten districts. */
  public record Stock(
      int quantity,
      List<String> districtInfo,
      int yearToDate,
      int orders,
      int remoteOrders,
      String data) {}
}
