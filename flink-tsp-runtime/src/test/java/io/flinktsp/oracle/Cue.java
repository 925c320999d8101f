package io.flinktsp.oracle;

/** One line of a script, which the serial executor, the test driver and a cluster can all play. */
public sealed interface Cue {
  /** An event on one input. */
  record Send(int input, Object event, long timestamp) implements Cue {}

  /** A watermark on all inputs. */
  record Watermark(long timestamp) implements Cue {}
}
