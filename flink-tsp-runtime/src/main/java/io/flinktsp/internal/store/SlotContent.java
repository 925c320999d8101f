package io.flinktsp.internal.store;

/** What each slot of a {@link TableStore} holds. */
public enum SlotContent {
  /** A row whose value is a {@code Long}, as a primitive. */
  NUMBERS,
  /** A row with any other value. */
  OBJECTS,
  /** A partition, as {@link OrderedRows}. */
  PARTITIONS
}
