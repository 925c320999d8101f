package io.flinktsp.api;

import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction has left in a row of a table with {@linkplain Table#withHistory history}.
 *
 * @param timestamp the transaction's timestamp
 * @param value the value, or null if the row was deleted
 * @param <V> the type of the values
 */
@PublicEvolving
public record Version<V>(long timestamp, @Nullable V value) {}
