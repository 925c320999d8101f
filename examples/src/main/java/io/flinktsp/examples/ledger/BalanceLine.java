package io.flinktsp.examples.ledger;

/** One line under {@code balances/}. The balance is a string, which no JSON reader rounds. */
public record BalanceLine(String account, String asset, String balance) {}
