package io.flinktsp.internal.shard;

/**
 * What a shard has had to do with the others since it started.
 *
 * @param localTransactions those that needed no look at the loans
 * @param loans how many times it has lent a row
 * @param fetches how many times a transaction has had to start over for rows of another shard
 * @param hops the length of the longest chain of loans and returns that has reached it
 */
public record ExchangeStatistics(long localTransactions, long loans, long fetches, long hops) {
  static final ExchangeStatistics NONE = new ExchangeStatistics(0, 0, 0, 0);
}
