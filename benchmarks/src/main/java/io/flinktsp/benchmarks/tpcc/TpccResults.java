package io.flinktsp.benchmarks.tpcc;

import static io.flinktsp.examples.workloads.Results.fold;
import static java.util.Objects.requireNonNullElse;

import io.flinktsp.examples.tpcc.Answer;
import io.flinktsp.examples.tpcc.Schema.Address;
import io.flinktsp.examples.workloads.Workload;
import java.math.BigDecimal;

/** Makes one number of an answer, which depends on what earlier requests did, but on no date. */
public final class TpccResults {
  private TpccResults() {}

  /** Returns the number, or {@link Workload#REJECTED}. */
  public static long of(Answer answer) {
    if (answer instanceof Answer.NewOrder order) {
      long left = 0;
      int brands = 0;
      for (Answer.Line line : order.lines()) {
        left += line.stockLeft();
        brands += line.brand() ? 1 : 0;
      }
      return fold(
          fold(fold(order.order(), cents(order.total())), left),
          brands + order.lastName().length());
    } else if (answer instanceof Answer.Payment payment) {
      String data = payment.data();
      return fold(
          fold(payment.customer().customer(), Math.abs(cents(payment.balance()))),
          (data == null ? 0 : data.indexOf('|') + 1)
              + lengthOf(payment.warehouseAddress())
              + lengthOf(payment.districtAddress())
              + lengthOf(payment.profile().address()));
    } else if (answer instanceof Answer.OrderStatus status) {
      return fold(
          fold(
              fold(Math.abs(cents(status.balance())), status.order()),
              requireNonNullElse(status.carrier(), 0)),
          status.lines().stream()
              .mapToLong(
                  line -> cents(line.amount()) + line.item() + (line.delivered() == null ? 0 : 1))
              .sum());
    } else if (answer instanceof Answer.Delivery delivery) {
      return delivery.delivered().stream().mapToLong(key -> key.order()).sum();
    }
    return answer instanceof Answer.StockLevel level ? level.lowStock() : Workload.REJECTED;
  }

  public static long cents(BigDecimal money) {
    return money.movePointRight(2).longValueExact();
  }

  private static int lengthOf(Address address) {
    return address.street1().length()
        + address.street2().length()
        + address.city().length()
        + address.state().length()
        + address.zip().length();
  }
}
