package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * A second way to find a table's rows: by something in their values. This object is only the
 * immutable description. A table {@linkplain Table#withIndex takes} it, and each write then keeps
 * it up to date in the same transaction.
 *
 * <pre>{@code
 * Index<Account> byEmail = Index.unique("email", String.class, Account::email);
 * Table<UUID, Account> accounts = Table.of("accounts", UUID.class, Account.class).withIndex(byEmail);
 * Optional<UUID> account = tx.lookup(accounts, byEmail, "ann@example.com");
 * }</pre>
 *
 * <p>The indexed values may be of any type that a key may have, and sort as keys do. Decimals that
 * differ only in their scale are the same value here.
 *
 * @param <V> the type of the table's values
 */
@PublicEvolving
public final class Index<V> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final TypeInformation<?> type;
  private final Selector<V, ?> selector;
  private final boolean unique;
  private final boolean local;
  private final long fingerprint;

  private Index(
      String name,
      TypeInformation<?> type,
      Selector<V, ?> selector,
      boolean unique,
      boolean local) {
    this.name = Names.check("secondary index", name);
    this.type = requireNonNull(type, "type");
    this.selector = requireNonNull(selector, "selector");
    this.unique = unique;
    this.local = local;
    fingerprint = Fingerprints.of(selector, "Index '" + name + "'");
  }

  /** Describes an index in which any number of rows may have one value. */
  public static <V, I> Index<V> of(String name, TypeInformation<I> type, Selector<V, I> selector) {
    return new Index<>(name, type, selector, /* unique= */ false, /* local= */ false);
  }

  /** The same, for a class that has no type parameters. */
  public static <V, I> Index<V> of(String name, Class<I> type, Selector<V, I> selector) {
    return of(name, TypeInformation.of(type), selector);
  }

  /**
   * Describes an index that {@linkplain #rejection rejects} any transaction which would leave two
   * rows with one value. That is checked once, at the transaction's end, so two rows can swap their
   * values.
   */
  public static <V, I> Index<V> unique(
      String name, TypeInformation<I> type, Selector<V, I> selector) {
    return new Index<>(name, type, selector, /* unique= */ true, /* local= */ false);
  }

  /** The same, for a class that has no type parameters. */
  public static <V, I> Index<V> unique(String name, Class<I> type, Selector<V, I> selector) {
    return unique(name, TypeInformation.of(type), selector);
  }

  /** Returns the name under which the index is stored. */
  public String name() {
    return name;
  }

  /**
   * Returns the {@linkplain Outcome#reason reason} with which this index rejects a value that is
   * taken.
   */
  public String rejection() {
    return Outcome.TAKEN + name + "'";
  }

  /** Returns the type of the indexed values. */
  @Internal
  public TypeInformation<?> type() {
    return type;
  }

  /** Returns what picks the indexed value. */
  @Internal
  public Selector<V, ?> selector() {
    return selector;
  }

  /** Tells whether each value may have one row at most. */
  @Internal
  public boolean isUnique() {
    return unique;
  }

  /** Tells whether each partition of the table that has this index has its own. */
  @Internal
  public boolean isLocal() {
    return local;
  }

  /** Returns a number that changes with whatever can be seen of the description. */
  @Internal
  public long fingerprint() {
    return 4 * fingerprint + (unique ? 2 : 0) + (local ? 1 : 0);
  }

  /**
   * Two descriptions are of one index if they agree in all but their selectors, which cannot be
   * compared.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Index<?> that
        && name.equals(that.name)
        && type.equals(that.type)
        && unique == that.unique
        && local == that.local;
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }

  Index<V> asLocal() {
    return new Index<>(name, type, selector, unique, /* local= */ true);
  }

  /**
   * Picks what a row is indexed by. It must depend on nothing but the value.
   *
   * @param <V> the type of the table's values
   * @param <I> the type of the indexed values
   */
  @FunctionalInterface
  public interface Selector<V, I> extends Serializable {
    /**
     * Returns the indexed value, or null to leave the row out. An exception fails the transaction
     * that writes it.
     */
    @Nullable I of(V value);
  }
}
