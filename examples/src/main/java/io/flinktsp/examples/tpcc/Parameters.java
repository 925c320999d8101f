package io.flinktsp.examples.tpcc;

import java.io.Serializable;

/**
 * All that decides the population and the requests.
 *
 * @param warehouses how many there are
 * @param shrink what the numbers of items, customers and orders are divided by
 * @param seed picks the rows and the requests
 * @param remoteLinePercent the share of order lines that another warehouse supplies
 * @param remotePaymentPercent the share of payments by another warehouse's customers
 */
public record Parameters(
    int warehouses, int shrink, long seed, int remoteLinePercent, int remotePaymentPercent)
    implements Serializable {
  /** Refuses a value that is out of range. */
  public Parameters {
    checkRange("The number of warehouses", warehouses, 1, 10_000);
    // Stock-Level reads 20 orders of a district, and at 100 there are still 30.
    checkRange("The factor to shrink by", shrink, 1, 100);
    checkRange("The percentage of remote lines", remoteLinePercent, 0, 100);
    checkRange("The percentage of remote payments", remotePaymentPercent, 0, 100);
  }

  /** Returns parameters with the specification's shares of remote accesses. */
  public static Parameters standard(int warehouses, int shrink, long seed) {
    return new Parameters(warehouses, shrink, seed, 1, 15);
  }

  int items() {
    return 100_000 / shrink;
  }

  /** Returns the customers of each district, which is also how many orders it starts with. */
  int customers() {
    return 3_000 / shrink;
  }

  int lastNames() {
    return customers() / 3;
  }

  /** Returns how many of each district's first orders start out delivered. */
  int deliveredOrders() {
    return customers() * 7 / 10;
  }

  static void checkRange(String what, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, but is %d".formatted(what, least, most, value));
    }
  }
}
