package io.flinktsp.examples.ledger.input;

import java.util.List;
import java.util.Locale;

/** What a cell may hold. */
public enum Column {
  TIME,
  FROM,
  TO,
  AMOUNT,
  ID,
  ASSET,
  BATCH,
  ACCOUNT,
  BALANCE;

  /** The columns of a file of transfers, with those that it must have first. */
  public static final List<Column> OF_TRANSFERS = List.of(TIME, FROM, TO, AMOUNT, ID, ASSET, BATCH);

  /** The same for a file of balances. */
  public static final List<Column> OF_BALANCES = List.of(ACCOUNT, BALANCE, ASSET);

  boolean isOptional() {
    return this == ID || this == ASSET || this == BATCH;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
