package io.flinktsp.internal.flink;

import java.io.Serializable;

/**
 * Partitions of records that never change, and whose times only grow. A partition's time passes
 * only as records are added to it.
 */
public interface Log extends Serializable {
  /** Returns the name, by which records of one time are ordered among logs. */
  String name();

  /**
   * Starts to add records that say nothing, and only let time pass.
   *
   * @param keepsTime whether to add some while nothing happens, so that timers fire
   */
  Ticker startTicker(boolean keepsTime);

  /** Works in the background. */
  interface Ticker extends AutoCloseable {
    /** Sees to it that each partition soon has a record with a later time. */
    void pass(long timestamp);

    /** Throws if ticks can no longer be added. */
    void check();

    @Override
    void close();
  }
}
