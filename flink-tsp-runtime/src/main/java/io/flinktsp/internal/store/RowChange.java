package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import org.jspecify.annotations.Nullable;

/** What a transaction did to a row. Null stands for a missing row, and nobody changes a value. */
public record RowChange(int table, RowKey key, @Nullable Object before, @Nullable Object after) {}
