package io.flinktsp.internal.definition;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.HiddenTables;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The event of the hidden function that runs when a row expires. The engine runs the table's own
 * function in its place. Command logs name this class.
 *
 * @param entry the key of the row's entry among the deadlines
 * @param event the event for the table's function
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ExpiryEvent(byte[] entry, Object event) {
  static TransactionFunction<?, ?> function(Table<?, ?> table, TransactionFunction<?, ?> action) {
    return TransactionFunction.named(
            HiddenTables.expiryName(table.name()),
            Types.POJO(
                ExpiryEvent.class,
                Map.of("entry", Types.PRIMITIVE_ARRAY(Types.BYTE), "event", action.eventType())))
        .preProcess((event, keys) -> {})
        .procedure((event, tx) -> {});
  }

  /** Returns the key of the row, which is one of the given table's. */
  public Object keyIn(Catalog catalog, int table) {
    return requireNonNull(requireNonNull(catalog.derivedFrom(table)).deadlines())
        .decode(entry)
        .row();
  }
}
