package io.flinktsp.internal.sql.run;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.row.SqlRowType;
import io.flinktsp.internal.value.Columnar;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table of SQL as one of the engine. The engine's value is the whole row. Its key is the one key
 * column itself if that is a text or an integer, and otherwise a row of the key columns.
 *
 * @param key the places of the key's columns
 * @param defaults what a missing row reads as, but for its key. Null unless each other column has a
 *     default.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record StateTable(
    Table<Object, SqlRow> table,
    SqlRowType type,
    int[] key,
    @Nullable SqlRow defaults,
    List<Secondary> indexes)
    implements Serializable {
  /**
   * An index.
   *
   * @param columns all that its entries are sorted by, those of the partition included
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Secondary(Index<SqlRow> index, int[] columns, boolean isLocal)
      implements Serializable {}

  public String name() {
    return table.name();
  }

  public List<SqlColumn> columns() {
    return type.columns();
  }

  public boolean isKeyColumn(int column) {
    return Arrays.stream(key).anyMatch(part -> part == column);
  }

  /** Returns how many key columns name a partition, which in a plain table is all of them. */
  public int partitionSize() {
    return table.partition().map(List::size).orElse(key.length);
  }

  /** Takes the values of the key's columns, none of which is NULL. */
  public Object keyOf(@Nullable Object[] parts) {
    return table.keyType() instanceof Columnar ? new SqlRow(parts) : requireNonNull(parts[0]);
  }

  public Object keyOf(SqlRow row) {
    return keyOf(row.pick(key));
  }

  /** Returns what the row with a key reads as while it is missing, or null. */
  @Nullable SqlRow missingRow(@Nullable Object[] parts) {
    if (defaults == null) {
      return null;
    }
    @Nullable Object[] values = defaults.toArray();
    for (int part = 0; part < key.length; part++) {
      values[key[part]] = parts[part];
    }
    return new SqlRow(values);
  }

  /** Rejects the transaction, and says so, if a row has NULL in a column that takes none. */
  boolean rejectsNulls(SqlRow row, Transaction tx) {
    for (int at = 0; at < columns().size(); at++) {
      if (row.get(at) == null && !columns().get(at).type().isNullable()) {
        tx.abort(name() + "." + columns().get(at).name() + " is null");
        return true;
      }
    }
    return false;
  }
}
