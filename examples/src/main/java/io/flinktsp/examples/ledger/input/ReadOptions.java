package io.flinktsp.examples.ledger.input;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What the user said about the files. Whatever is null is worked out from them. */
public record ReadOptions(
    ColumnNames columns,
    @Nullable DecimalMark decimalMark,
    @Nullable EpochUnit timeUnit,
    @Nullable String encoding)
    implements Serializable {}
