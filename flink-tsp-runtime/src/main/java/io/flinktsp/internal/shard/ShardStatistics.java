package io.flinktsp.internal.shard;

import io.flinktsp.api.Outcome;

/**
 * What a shard has done. The thread that steps it writes this, and metrics read it as best they
 * can.
 */
public final class ShardStatistics {
  /** How much of the way the recent averages move toward each new wave. */
  private static final double SMOOTHING = 0.1;

  private final long[][] outcomes;
  private long waves;
  private long transactions;
  private long waveNanos;
  private double recentWaveSize;
  private double recentWaveMicros;

  ShardStatistics(int inputs) {
    outcomes = new long[inputs][Outcome.Status.values().length];
  }

  @SuppressWarnings("EnumOrdinal") // Never stored.
  void countOutcome(int input, Outcome.Status status) {
    outcomes[input][status.ordinal()]++;
  }

  void countWave(int size, long nanos) {
    double weight = waves++ == 0 ? 1 : SMOOTHING;
    transactions += size;
    waveNanos += nanos;
    recentWaveSize += weight * (size - recentWaveSize);
    recentWaveMicros += weight * (nanos / 1e3 - recentWaveMicros);
  }

  @SuppressWarnings("EnumOrdinal")
  public long outcomes(int input, Outcome.Status status) {
    return outcomes[input][status.ordinal()];
  }

  public long waves() {
    return waves;
  }

  /** Returns how many transactions all waves have held. */
  public long transactions() {
    return transactions;
  }

  public long waveNanos() {
    return waveNanos;
  }

  public long recentTransactionNanos() {
    return waves == 0 ? 0 : (long) (1e3 * recentWaveMicros / recentWaveSize);
  }

  public double recentWaveSize() {
    return recentWaveSize;
  }

  public double recentWaveMicros() {
    return recentWaveMicros;
  }
}
