package io.flinktsp.api;

import java.util.Map;
import java.util.stream.Stream;
import javax.annotation.CheckReturnValue;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a table, in the natural order of their keys or by an index. Immutable: each method
 * returns a new range. Valid only during the procedure that {@linkplain Transaction#range started}
 * it.
 *
 * <p>A bound is either the components that follow the range's prefix, as many as are needed, or one
 * whole key. Several bounds all hold.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@PublicEvolving
public interface Range<K, V> {
  /** Leaves out the rows below the bound. */
  @CheckReturnValue
  Range<K, V> atLeast(@Nullable Object... bound);

  /** Leaves out the rows at and below the bound. */
  @CheckReturnValue
  Range<K, V> greaterThan(@Nullable Object... bound);

  /** Leaves out the rows above the bound. */
  @CheckReturnValue
  Range<K, V> atMost(@Nullable Object... bound);

  /** Leaves out the rows at and above the bound. */
  @CheckReturnValue
  Range<K, V> lessThan(@Nullable Object... bound);

  /** Starts at the greatest key. */
  @CheckReturnValue
  Range<K, V> descending();

  /** Ends after so many rows, which must not be negative. */
  @CheckReturnValue
  Range<K, V> limit(long rows);

  /**
   * Returns copies of the rows as they are at this call, with the transaction's own writes so far,
   * whatever is written while the stream is read.
   */
  @CheckReturnValue
  Stream<Map.Entry<K, V>> stream();

  /** Returns the keys of the same rows. */
  @CheckReturnValue
  Stream<K> keys();
}
