package io.flinktsp.examples.workloads;

import java.io.Serializable;

/**
 * A workload's settings. Start from {@link Workloads#defaults}.
 *
 * @param seed picks the stream of events
 * @param keys the number of keys in each table
 * @param skew the exponent of the keys' Zipf distribution; 0 is uniform
 * @param abortRatio the share of events that are made so that they must be rejected
 * @param length the number of operations in the workload's longest transaction
 * @param reads the number of rows that an operation reads, its own included
 * @param cost the work that each operation does
 * @param partitions the number of classes that {@link #partitionOf} sorts the keys into
 * @param multiPartitionShare the share of transactions whose keys spread over several partitions
 * @param multiPartitionSpan the number of partitions that those spread over, at most
 * @param punctuationInterval the number of events from one watermark to the next
 */
public record Knobs(
    long seed,
    int keys,
    double skew,
    double abortRatio,
    int length,
    int reads,
    Cost cost,
    int partitions,
    double multiPartitionShare,
    int multiPartitionSpan,
    int punctuationInterval)
    implements Serializable {
  /** Checks that each knob is in its range. */
  public Knobs {
    checkRange("The number of keys", keys, 1, 100_000_000);
    checkRange("The skew", skew, 0, 10);
    checkRange("The abort ratio", abortRatio, 0, 1);
    checkRange("The transaction length", length, 1, 1_000);
    checkRange("The number of rows read per operation", reads, 1, 100);
    checkRange("The number of partitions", partitions, 1, keys);
    checkRange("The multi-partition share", multiPartitionShare, 0, 1);
    checkRange("The multi-partition span", multiPartitionSpan, 2, 1_000);
    checkRange("The punctuation interval", punctuationInterval, 1, Integer.MAX_VALUE);
  }

  static Builder builder() {
    return new Builder();
  }

  /** Returns the partition of a key, in any table. */
  public int partitionOf(long key) {
    return (int) (key % partitions);
  }

  /** Tells whether a watermark follows the event with this index. */
  public boolean isPunctuated(long index) {
    return (index + 1) % punctuationInterval == 0;
  }

  void requireLength(String workload, int fixed) {
    if (length != fixed) {
      throw new IllegalArgumentException(
          "The transaction length of %s is fixed at %d, but is set to %d"
              .formatted(workload, fixed, length));
    }
  }

  void requireOneRead(String workload) {
    if (reads != 1) {
      throw new IllegalArgumentException(
          "An operation of %s reads 1 row, but is set to read %d".formatted(workload, reads));
    }
  }

  private static void checkRange(String what, Number value, int least, int most) {
    // Written so that NaN is out of range.
    if (!(value.doubleValue() >= least && value.doubleValue() <= most)) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, but is %s".formatted(what, least, most, value));
    }
  }

  /** Collects settings; each method sets the component of its name. */
  public static final class Builder {
    private long seed = 1;
    private int keys = 10_000;
    private double skew = 0.6;
    private double abortRatio = 0;
    private int length = 1;
    private int reads = 1;
    private Cost cost = Cost.NONE;
    private int partitions = 1;
    private double multiPartitionShare = 0.25;
    private int multiPartitionSpan = 4;
    private int punctuationInterval = 10_240;

    private Builder() {}

    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    public Builder keys(int keys) {
      this.keys = keys;
      return this;
    }

    public Builder skew(double skew) {
      this.skew = skew;
      return this;
    }

    public Builder abortRatio(double abortRatio) {
      this.abortRatio = abortRatio;
      return this;
    }

    public Builder length(int length) {
      this.length = length;
      return this;
    }

    public Builder reads(int reads) {
      this.reads = reads;
      return this;
    }

    public Builder cost(Cost cost) {
      this.cost = cost;
      return this;
    }

    public Builder partitions(int partitions) {
      this.partitions = partitions;
      return this;
    }

    public Builder multiPartitionShare(double multiPartitionShare) {
      this.multiPartitionShare = multiPartitionShare;
      return this;
    }

    public Builder multiPartitionSpan(int multiPartitionSpan) {
      this.multiPartitionSpan = multiPartitionSpan;
      return this;
    }

    public Builder punctuationInterval(int punctuationInterval) {
      this.punctuationInterval = punctuationInterval;
      return this;
    }

    /**
     * Returns the knobs.
     *
     * @throws IllegalArgumentException if one is out of its range
     */
    public Knobs build() {
      return new Knobs(
          seed,
          keys,
          skew,
          abortRatio,
          length,
          reads,
          cost,
          partitions,
          multiPartitionShare,
          multiPartitionSpan,
          punctuationInterval);
    }
  }
}
