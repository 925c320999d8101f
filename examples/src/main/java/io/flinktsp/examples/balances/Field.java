package io.flinktsp.examples.balances;

import java.util.Locale;

/** The columns of a file of balances. */
enum Field {
  ACCOUNT,
  ASSET,
  BALANCE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
