package io.flinktsp.examples.ledger.input;

/** What a whole-number time counts since 1970, for input that has ISO-8601 times too. */
public enum EpochUnit {
  S(1),
  MS(1_000),
  US(1_000_000),
  NS(1_000_000_000);

  final long perSecond;

  EpochUnit(long perSecond) {
    this.perSecond = perSecond;
  }
}
