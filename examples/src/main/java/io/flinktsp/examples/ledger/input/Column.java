package io.flinktsp.examples.ledger.input;

import java.util.List;
import java.util.Locale;

/** The columns that the ledger reads. */
public enum Column {
  TIME,
  FROM,
  TO,
  AMOUNT,
  ID,
  ASSET,
  BATCH;

  static final List<Column> ALL = List.of(values());

  boolean isOptional() {
    return this == ID || this == ASSET || this == BATCH;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
