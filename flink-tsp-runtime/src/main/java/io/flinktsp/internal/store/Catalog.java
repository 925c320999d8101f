package io.flinktsp.internal.store;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.internal.value.Immutability;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operator's tables by index, for one thread. */
public final class Catalog {
  private static final Logger LOG = LoggerFactory.getLogger(Catalog.class);
  private static final int LEAST_CELLS = 256;

  /** Leaves room for four instances of each table, with half of the cells empty. */
  private static final int CELLS_PER_TABLE = 8;

  private final BoundTable[] tables;
  private final @Nullable DerivedTables[] derived;

  /**
   * The instances that functions have passed so far, hashed, and the index of each. A table may
   * come as several, such as a static field and the serialized copy in a lambda.
   */
  private final Table<?, ?>[] aliases;

  private final int[] aliasIndexes;
  private final Immutability immutability = new Immutability();
  private final Set<Integer> warned = new HashSet<>();
  private int aliasCount;
  private final boolean hasChecks;

  public Catalog(List<BoundTable> tables) {
    this.tables = tables.toArray(BoundTable[]::new);
    derived =
        tables.stream().map(table -> DerivedTables.of(table, tables)).toArray(DerivedTables[]::new);
    int cells = Math.max(LEAST_CELLS, 2 * Integer.highestOneBit(CELLS_PER_TABLE * tables.size()));
    aliases = new Table<?, ?>[cells];
    aliasIndexes = new int[cells];
    hasChecks = tables.stream().anyMatch(BoundTable::hasChecks);
  }

  public int size() {
    return tables.length;
  }

  public BoundTable get(int index) {
    return tables[index];
  }

  /** Returns the hidden tables that follow from a table, or null if there is none. */
  public @Nullable DerivedTables derivedFrom(int table) {
    return derived[table];
  }

  public boolean hasDerivedTables() {
    return Arrays.stream(derived).anyMatch(Objects::nonNull);
  }

  /** Returns one of a table's indexes, or throws if it has none of that name. */
  public BoundIndex find(int table, Index<?> index) {
    DerivedTables all = derived[table];
    for (BoundIndex own : all == null ? List.<BoundIndex>of() : all.indexes()) {
      if (own.index().name().equals(index.name())) {
        return own;
      }
    }
    throw new IllegalArgumentException(
        "Table '%s' has no index '%s'. Give it to withIndex() or withLocalIndex()."
            .formatted(tables[table].table().name(), index));
  }

  /** Returns a table's index, or throws if the operator does not have it. */
  @SuppressWarnings("ReferenceEquality") // Equal instances are learnt one by one.
  public int indexOf(Table<?, ?> table) {
    int cell = table.hashCode() & (aliases.length - 1);
    while (aliases[cell] != table) {
      if (aliases[cell] == null) {
        return learn(table, cell);
      }
      cell = (cell + 1) & (aliases.length - 1);
    }
    return aliasIndexes[cell];
  }

  /** Tells whether a value that has no declared type, such as an operand, can never change. */
  public boolean isImmutable(@Nullable Object value) {
    return value instanceof Long || immutability.isCertain(value);
  }

  /** Tells whether any table {@linkplain BoundTable#hasChecks has checks}. */
  public boolean hasChecks() {
    return hasChecks;
  }

  /** Finds a table among an operator's by name, and throws unless it is the same there. */
  public static int indexIn(List<? extends Table<?, ?>> tables, Table<?, ?> table) {
    for (int i = 0; i < tables.size(); i++) {
      Table<?, ?> known = tables.get(i);
      if (known.name().equals(table.name())) {
        if (known.equals(table)
            && (table.expiryAction().isEmpty() || known.expiryAction().isPresent())) {
          return i;
        }
        throw new IllegalArgumentException(
            ("Table %s has the name of the operator's table %s but other types, default, expiry,"
                    + " partitioning, indexes, history, triggers, invariants or kind")
                .formatted(table, known));
      }
    }
    throw new IllegalArgumentException(
        "Table '%s' is not among the operator's tables %s. Pass it to tables()."
            .formatted(table.name(), tables.stream().map(Table::name).toList()));
  }

  /** The same for a table that transactions use, which must have the operator's default too. */
  public static int indexForTransactions(List<? extends Table<?, ?>> tables, Table<?, ?> table) {
    int index = indexIn(tables, table);
    if (!tables.get(index).hasDefaultOf(table)) {
      throw new IllegalArgumentException(
          otherDefault(table, tables.get(index)) + " Use one Table object for both.");
    }
    return index;
  }

  /** Returns the descriptions of the tables, by index. */
  public List<? extends Table<?, ?>> tables() {
    return Arrays.stream(tables).map(BoundTable::table).toList();
  }

  private static String otherDefault(Table<?, ?> used, Table<?, ?> own) {
    return "Table '%s' has the default %s, but the operator's table of that name has %s."
        .formatted(used.name(), textOfDefault(used), textOfDefault(own));
  }

  private static String textOfDefault(Table<?, ?> table) {
    String inBrackets = Arrays.deepToString(new Object[] {table.defaultValue().orElseThrow()});
    return inBrackets.substring(1, inBrackets.length() - 1);
  }

  private int learn(Table<?, ?> table, int cell) {
    int index = indexIn(tables(), table);
    // A default made of the current time differs from one JVM to the next, and does no harm.
    if (!tables[index].table().hasDefaultOf(table) && warned.add(index)) {
      LOG.warn("{} The operator's is used.", otherDefault(table, tables[index].table()));
    }
    if (aliasCount < aliases.length / 2) {
      aliasCount++;
      aliases[cell] = table;
      aliasIndexes[cell] = index;
    }
    return index;
  }
}
