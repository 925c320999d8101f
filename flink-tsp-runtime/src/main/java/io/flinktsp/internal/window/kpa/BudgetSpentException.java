package io.flinktsp.internal.window.kpa;

/** An {@link Allocator} has refused a block. Nothing has changed, so the caller may try again. */
public final class BudgetSpentException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BudgetSpentException(long wantedBytes, long usedBytes, long budgetBytes) {
    super(
        "%d more bytes do not fit in a budget of %d, of which %d are in use"
            .formatted(wantedBytes, budgetBytes, usedBytes));
  }
}
