package io.flinktsp.benchmarks.transfers;

import io.flinktsp.examples.workloads.Workload;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Moves money unless the payer is short. Only a stream with retries has ids. */
public record Transfer(
    long index, @Nullable String id, Account.Key from, Account.Key to, BigDecimal amount)
    implements Workload.Event {
  /** Why a transfer is rejected. */
  public static final String SHORT = "the payer is short";

  /** Returns what a retry has in common with its first attempt, besides the id. */
  public String payload() {
    return from.number() + '\n' + to.number() + '\n' + amount;
  }
}
