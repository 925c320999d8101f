package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.RecordLayout;

/**
 * What a row holds. Its first column is always the key's code, and its tail starts with the key's
 * bytes if there are any.
 */
enum Content {
  /** The low and the high half of a 128-bit sum, and a count. */
  TOTALS(4),
  /** One event's value. */
  VALUE(2),
  /** One serialized event, at the end of the tail. */
  EVENT(1);

  private final int columns;

  Content(int columns) {
    this.columns = columns;
  }

  RecordLayout layout(boolean keysHaveBytes) {
    return new RecordLayout(columns, keysHaveBytes || this == EVENT);
  }
}
