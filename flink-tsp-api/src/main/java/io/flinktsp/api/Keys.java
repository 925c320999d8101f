package io.flinktsp.api;

import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * Collects what {@link PreProcess} declares about one event. Valid only during that call.
 *
 * <p>A key declared twice is one row, writable if either declaration says so. A declared row need
 * not exist, and need not be used.
 */
public interface Keys {
  /** Declares a row that the transaction may read. Readers of a row can run side by side. */
  <K> Keys read(Table<K, ?> table, K key);

  /** Declares a row that the transaction may read, write and delete. */
  <K> Keys write(Table<K, ?> table, K key);

  /**
   * Declares a {@linkplain Table#asCounter counter} that the transaction may only {@linkplain
   * Transaction#add add} to. Declaring it for reading or writing allows all uses, and has the
   * transaction wait for the parts of all shards.
   */
  @PublicEvolving
  default <K> Keys add(Table<K, ?> counters, K key) {
    throw new UnsupportedOperationException("add");
  }

  /**
   * Declares all of an {@linkplain Table#unpartitioned unpartitioned} table for reading. Declaring
   * one of its rows does the same.
   */
  Keys readAll(Table<?, ?> table);

  /** Declares all of an {@linkplain Table#unpartitioned unpartitioned} table for writing. */
  Keys writeAll(Table<?, ?> table);

  /**
   * Declares a partition in which the transaction may read any row and range.
   *
   * @param components a value for each component that the table is {@linkplain Table#partitionedBy
   *     partitioned by}
   */
  @PublicEvolving
  default Keys readPartition(Table<?, ?> table, @Nullable Object... components) {
    throw new UnsupportedOperationException("readPartition");
  }

  /** Declares a partition in which the transaction may read, write and delete any row. */
  @PublicEvolving
  default Keys writePartition(Table<?, ?> table, @Nullable Object... components) {
    throw new UnsupportedOperationException("writePartition");
  }

  /**
   * Declares an {@linkplain Table#withIndex index over all rows} for reading, but none of those
   * rows. A transaction that may write the table has it already.
   */
  @PublicEvolving
  default <V> Keys readIndex(Table<?, V> table, Index<V> index) {
    throw new UnsupportedOperationException("readIndex");
  }

  /** Returns the {@linkplain Transaction#timestamp timestamp} that the transaction will have. */
  @PublicEvolving
  default long timestamp() {
    throw new UnsupportedOperationException("timestamp");
  }

  /**
   * Sets the order key, which is 0 otherwise. Of two transactions with one timestamp, on any
   * inputs, the one with the lower order key runs first.
   */
  Keys orderBy(long orderKey);

  /** Filters the event out. It starts no transaction and has no outcome. */
  void skip();
}
