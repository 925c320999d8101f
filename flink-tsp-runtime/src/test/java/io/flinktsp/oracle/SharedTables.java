package io.flinktsp.oracle;

import io.flinktsp.api.Table;
import io.flinktsp.oracle.ModelTable.Pojo;
import io.flinktsp.oracle.ModelTable.Seat;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/** The tables that are on every shard: reference tables and counters. */
public final class SharedTables {
  public static final int RATES = IndexedTables.PRICES + 1;
  public static final int BRIEF_RATES = RATES + 1;
  public static final int FEES = BRIEF_RATES + 1;
  public static final int TOTALS = FEES + 1;

  static final List<ModelTable<?, ?>> ALL = List.of(rates(), briefRates(), fees(), totals());

  private SharedTables() {}

  public static boolean isCounter(int table) {
    return table >= FEES;
  }

  static boolean isReference(int table) {
    return table == RATES || table == BRIEF_RATES;
  }

  private static ModelTable<String, Pojo> rates() {
    return new ModelTable<>(
        Table.of("rates", String.class, Pojo.class)
            .asReference()
            .withInvariant(pojo -> ModelTable.isLucky(pojo.number), ModelTable.reasonOf(RATES)),
        Integer.MAX_VALUE,
        key -> "rate " + key,
        Pojo::new,
        Pojo::set,
        pojo -> pojo.number);
  }

  private static ModelTable<Integer, Long> briefRates() {
    return MoreTables.numbers(
        Table.of("brief rates", Integer.class, Long.class)
            .withDefault(ModelTable.DEFAULT)
            .withExpiry(Duration.ofMillis(11))
            .asReference(),
        key -> key);
  }

  private static ModelTable<Long, Long> fees() {
    return MoreTables.numbers(
        Table.of("fees", Long.class, Long.class).asCounter(), key -> (long) key);
  }

  private static ModelTable<Seat, BigDecimal> totals() {
    return new ModelTable<>(
        Table.of("totals", Seat.class, BigDecimal.class).asCounter(),
        Integer.MAX_VALUE,
        key -> new Seat("row " + key / 3, key % 3),
        () -> BigDecimal.ZERO,
        (old, number) -> BigDecimal.valueOf(number, 2),
        total -> total.movePointRight(2).longValueExact());
  }
}
