package io.flinktsp.examples.workloads;

/** The workloads by name. */
public enum Workloads {
  STREAMING_LEDGER,
  GREP_AND_SUM,
  ONLINE_BIDDING,
  TOLL_PROCESSING;

  /** Returns the workload's default settings, to change and pass to {@link #create}. */
  public Knobs.Builder defaults() {
    return switch (this) {
      case STREAMING_LEDGER -> Knobs.builder().length(StreamingLedger.LENGTH);
      case GREP_AND_SUM -> Knobs.builder().length(10);
      case ONLINE_BIDDING -> Knobs.builder().length(20);
      case TOLL_PROCESSING -> Knobs.builder().length(TollProcessing.LENGTH).keys(100).skew(0.2);
    };
  }

  /**
   * Makes the workload.
   *
   * @throws IllegalArgumentException if a knob that the application fixes has another value
   */
  public Workload<?> create(Knobs knobs) {
    return switch (this) {
      case STREAMING_LEDGER -> new StreamingLedger(knobs);
      case GREP_AND_SUM -> new GrepAndSum(knobs);
      case ONLINE_BIDDING -> new OnlineBidding(knobs);
      case TOLL_PROCESSING -> new TollProcessing(knobs);
    };
  }
}
