package io.flinktsp.benchmarks.transfers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinktsp.examples.workloads.Results;
import java.math.BigDecimal;

/** A row. The count is of its transfers, and the text names the other side of the last. */
public record Account(BigDecimal balance, long count, String counterparty) {
  /** Each account before its first transfer. */
  public static final Account OPENED = new Account(new BigDecimal("1000.00"), 0, "");

  /** The key of a row. */
  public record Key(String bank, String number) {
    /** Returns a key whose texts are new, as a decoder's would be. */
    public static Key of(int bank, int number) {
      return new Key(withDigits("BANKDE00000", bank), withDigits("DE8937040000000000", number));
    }

    private static String withDigits(String zeros, int number) {
      byte[] text = zeros.getBytes(UTF_8);
      for (int at = text.length - 1, left = number; left > 0; at--, left /= 10) {
        text[at] += (byte) (left % 10);
      }
      return new String(text, UTF_8);
    }
  }

  /** Returns the account after a transfer, whose amount is negative for the payer. */
  public Account book(BigDecimal amount, Key other) {
    return new Account(balance.add(amount), count + 1, other.number);
  }

  /** Returns the result of a transfer that left its two accounts so. */
  public static long resultOf(Account payer, Account payee) {
    return Results.fold(Results.fold(payer.cents(), payee.cents()), payer.count + payee.count);
  }

  private long cents() {
    return balance.movePointRight(2).longValue();
  }
}
