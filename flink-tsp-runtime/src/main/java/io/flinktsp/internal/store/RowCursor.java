package io.flinktsp.internal.store;

/** A walk over {@link OrderedRows}, which starts before the first. */
public interface RowCursor {
  /** Moves to the next row, and tells whether there is one. Not to be called after the last. */
  boolean next();

  byte[] key();

  Object value();

  /** Returns about how many bytes the value serializes to. */
  int bytes();
}
