package io.flinktsp.api;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/**
 * What runs when a row expires. See {@link Table#onExpiry}.
 *
 * @param function the function that runs
 * @param events makes its event from the row
 * @param fingerprint tells these events from those that another job would have made
 * @param <K> the type of the keys
 * @param <V> the type of the values
 * @param <E> the type of the events
 */
@Internal
public record ExpiryAction<K, V, E>(
    TransactionFunction<E, ?> function, Table.RowMapper<K, V, E> events, long fingerprint)
    implements Serializable {}
