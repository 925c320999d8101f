package io.flinktsp.api;

/** What a command log records. Either is enough to rebuild the tables. */
public enum LogScope {
  /** The events of the inputs, and the points in the order at which follow-ups ran. */
  BORDER,
  /**
   * Also the events of follow-ups and of triggered transactions. A replay then checks each of them.
   */
  ALL
}
