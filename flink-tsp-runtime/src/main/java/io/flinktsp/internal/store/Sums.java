package io.flinktsp.internal.store;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The arithmetic of counters. Sums are exact, so neither their order nor their grouping shows. */
public final class Sums {
  /** With no limit, a sum of two parts could be too large where neither is. */
  private static final int MOST_DIGITS = 100;

  private Sums() {}

  /** Takes two {@code Long}s or two {@code BigDecimal}s, of which the first may be missing. */
  public static Object of(@Nullable Object total, Object amount) {
    if (total == null) {
      return amount;
    }
    return amount instanceof Long number
        ? (Object) ((Long) total + number)
        : ((BigDecimal) total).add((BigDecimal) amount);
  }

  /** Returns what is wrong with an amount, or null. */
  public static @Nullable String faultOf(Object amount) {
    return amount instanceof BigDecimal decimal
            && (decimal.scale() > MOST_DIGITS
                || (long) decimal.precision() - decimal.scale() > MOST_DIGITS)
        ? "was given a number with over " + MOST_DIGITS + " digits on one side of its point"
        : null;
  }
}
