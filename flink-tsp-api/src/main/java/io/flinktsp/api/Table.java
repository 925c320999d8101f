package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.value.Likeness;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.annotation.CheckReturnValue;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A named, typed map that transactions share. This object is only its immutable description; the
 * rows live in Flink's keyed state, under the table's name.
 *
 * <p>Equal keys are one row. Numbers, strings, enums, {@code UUID}s and the {@code java.time} types
 * make good keys, and so do public records, POJOs, tuples, rows, lists and arrays of these. A type
 * whose equal keys cannot be recognized, such as a map, is refused when the job is built. Values
 * may be of any Flink type. Neither may be null.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class Table<K, V> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final TypeInformation<K> keyType;
  private final TypeInformation<V> valueType;

  private final TableTraits<K, V> traits;

  // Each access to a row asks for these.
  private final boolean ordered;
  private final boolean counter;
  private final boolean reactsToWrites;

  private Table(
      String name,
      TypeInformation<K> keyType,
      TypeInformation<V> valueType,
      TableTraits<K, V> traits) {
    this.name = name;
    this.keyType = requireNonNull(keyType, "keyType");
    this.valueType = requireNonNull(valueType, "valueType");
    this.traits = traits;
    ordered = traits.partition != null;
    counter = traits.distribution == TableTraits.Distribution.COUNTER;
    // Only the operator's own description is sure to have the action of an expiry.
    reactsToWrites =
        counter
            || !traits.triggers.isEmpty()
            || !traits.indexes.isEmpty()
            || traits.history != null
            || traits.expiry != null;
  }

  /** Describes a table with no default value and no invariant. */
  public static <K, V> Table<K, V> of(
      String name, TypeInformation<K> keyType, TypeInformation<V> valueType) {
    return new Table<>(Names.check("table", name), keyType, valueType, new TableTraits<>());
  }

  /** Describes a table whose key and value classes have no type parameters. */
  public static <K, V> Table<K, V> of(String name, Class<K> keyClass, Class<V> valueClass) {
    return of(name, TypeInformation.of(keyClass), TypeInformation.of(valueClass));
  }

  /**
   * Describes one of the library's own tables, whose name is made of others and so may be longer.
   */
  @Internal
  public static <K, V> Table<K, V> hidden(
      String name, TypeInformation<K> keyType, TypeInformation<V> valueType) {
    return new Table<>(name, keyType, valueType, new TableTraits<>());
  }

  /**
   * Returns a table whose missing rows read as {@code value}. Reading does not create the row, and
   * {@link Transaction#find} still tells a missing row from one that holds the default.
   *
   * <p>The value is copied with Flink's default serializers, not those that the job registers.
   */
  @CheckReturnValue
  public Table<K, V> withDefault(V value) {
    requireNonNull(value, () -> "The default value of table '" + name + "' must not be null");
    try {
      byte[] bytes = InstantiationUtil.serializeToByteArray(valueSerializer(), value);
      return with(next -> next.defaultValue = bytes).checkDefault();
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "The default value of table '" + name + "' cannot be serialized", e);
    }
  }

  /**
   * Returns a table that rejects, with {@code reason}, any transaction that would leave a value for
   * which {@code invariant} is false. It is checked once, at the transaction's end, on the rows
   * written. A table may have several invariants; the first to break gives the reason.
   */
  @CheckReturnValue
  public Table<K, V> withInvariant(Invariant<V> invariant, String reason) {
    var rule =
        new TableTraits.Rule<V>(
            requireNonNull(invariant, "invariant"), requireNonNull(reason, "reason"));
    return with(next -> next.rules = Lists.with(next.rules, rule)).checkDefault();
  }

  /**
   * Returns a table whose rows expire in event time. A row that a transaction with the timestamp
   * {@code w} wrote last is missing for all transactions and reads later than {@code w + expiry}.
   * Reading a row does not prolong it, and its expiry is no {@link Change}.
   *
   * <p>A restored job may change the length, which holds for rows written from then on. It cannot
   * turn expiry on or off for a stored table.
   *
   * @param expiry at least a millisecond
   */
  @CheckReturnValue
  public Table<K, V> withExpiry(Duration expiry) {
    return with(next -> next.expiry = Durations.check("expiry of table '" + name + "'", expiry));
  }

  /**
   * Returns a table that runs a function for each row that {@linkplain #withExpiry expires}. That
   * is a transaction in the row's last millisecond, after the events of that timestamp and before
   * its follow-ups. It declares its own keys, and its commit also deletes the row. If it does not
   * commit, the row expires all the same.
   *
   * <p>The table is still {@linkplain #equals equal} to this one, so the function may use either.
   *
   * @param event makes the function's event. It runs when the row is written, and an exception
   *     fails that transaction.
   */
  @PublicEvolving
  @CheckReturnValue
  public <E> Table<K, V> onExpiry(TransactionFunction<E, ?> function, RowMapper<K, V, E> event) {
    if (function.links().interior() || function.batching().isPresent()) {
      throw new IllegalArgumentException(
          "Function '%s' is interior or batched, so it cannot run when a row of table '%s' expires"
              .formatted(function, name));
    }
    long fingerprint =
        Fingerprints.of(requireNonNull(event, "event"), "The expiry of table '" + name + "'");
    return with(next -> next.expiryAction = new ExpiryAction<>(function, event, fingerprint));
  }

  /**
   * Returns a table with an index over all its rows. The index is one partition, which each
   * transaction that may write the table declares by that alone. So those run one at a time.
   *
   * <p>A restore builds an index that is new, and fails if a unique one would have a value twice.
   */
  @PublicEvolving
  @CheckReturnValue
  public Table<K, V> withIndex(Index<V> index) {
    if (traits.indexes.stream().anyMatch(known -> known.name().equals(index.name()))) {
      throw new IllegalArgumentException(
          "Table '%s' has two indexes named '%s'. Give each its own name.".formatted(name, index));
    }
    return with(next -> next.indexes = Lists.with(next.indexes, index));
  }

  /**
   * Returns a table with an index in each of its {@linkplain #partitionedBy partitions}, which
   * comes with declaring the partition. A unique one lets a value be in each partition once.
   */
  @PublicEvolving
  @CheckReturnValue
  public Table<K, V> withLocalIndex(Index<V> index) {
    return withIndex(index.asLocal());
  }

  /**
   * Returns a table that keeps what its rows were, for {@link Transaction#findAsOf} and {@link
   * Transaction#versions}.
   *
   * @param retention how far a transaction can look back from its own timestamp, at least a
   *     millisecond
   */
  @PublicEvolving
  @CheckReturnValue
  public Table<K, V> withHistory(Duration retention) {
    return with(
        next -> next.history = Durations.check("history of table '" + name + "'", retention));
  }

  /**
   * Returns a table whose rows are kept in key order, in partitions. A partition is all rows whose
   * keys agree in the named components. A transaction that {@linkplain Keys#writePartition
   * declares} one may use any key in it, and read {@linkplain Transaction#range ranges}.
   *
   * <pre>{@code
   * record EntryKey(UUID account, long number) {}
   * Table.of("entries", EntryKey.class, Entry.class).partitionedBy("account")
   * }</pre>
   *
   * <p>Equal partitions of all tables are on one shard. The writers of a partition run one at a
   * time. A restored job may partition a stored table differently.
   *
   * @param components the first so many fields of the key, in the order of their declaration
   */
  @PublicEvolving
  @CheckReturnValue
  public Table<K, V> partitionedBy(String... components) {
    if (components.length == 0) {
      throw new IllegalArgumentException(
          "Table '"
              + name
              + "' is partitioned by no component. Use unpartitioned() if that is meant.");
    }
    return with(next -> next.partition = List.of(components));
  }

  /**
   * Returns a table whose rows are all in one {@linkplain #partitionedBy partition}. Transactions
   * declare it as a whole, also by declaring one of its rows.
   */
  @CheckReturnValue
  public Table<K, V> unpartitioned() {
    return with(next -> next.partition = List.of());
  }

  /**
   * Returns a reference table, for rows that are often read and seldom written, such as prices.
   * Each shard has a copy of it on its heap, so a read needs no message and a write reaches all
   * shards. It can have no partitions, index, history or action on expiry.
   *
   * <p>A restored job may make a stored table a reference table, and a plain one again.
   */
  @PublicEvolving
  @CheckReturnValue
  public Table<K, V> asReference() {
    return distributedAs(TableTraits.Distribution.REFERENCE);
  }

  /**
   * Returns a table of counters, for totals that many transactions {@linkplain Transaction#add add}
   * to and few read. Adds wait neither for each other nor for another shard, and a read is exact.
   * Each shard has its part of the totals on its heap.
   *
   * <p>The values must be {@code Long} or {@code BigDecimal}, and a missing row reads as zero. No
   * add knows the total, so the table can have no invariant, trigger, change stream, partitions,
   * index, history or expiry, and a {@code Long} wraps around as Java's does.
   */
  @PublicEvolving
  @CheckReturnValue
  @SuppressWarnings("unchecked") // The zero is of the values' class.
  public Table<K, V> asCounter() {
    Class<V> type = valueType.getTypeClass();
    if (type != Long.class && type != BigDecimal.class) {
      throw new IllegalArgumentException(
          "Table '%s' has values of the type %s, but counters are Long or BigDecimal"
              .formatted(name, valueType));
    }
    Table<K, V> counters = distributedAs(TableTraits.Distribution.COUNTER);
    Object zero = type == Long.class ? (Object) 0L : BigDecimal.ZERO;
    return traits.defaultValue != null ? counters : counters.withDefault((V) zero);
  }

  /**
   * Returns a table that runs {@code trigger} after each put, and each delete of a row that exists.
   * Triggers run in the order in which they were added.
   */
  @CheckReturnValue
  public Table<K, V> withTrigger(Trigger<K, V> trigger) {
    return with(
        next -> next.triggers = Lists.with(next.triggers, requireNonNull(trigger, "trigger")));
  }

  /**
   * Returns a table that takes over rows that were stored with an earlier type of value. A restore
   * that finds such rows passes each through {@code migration}, once, before any transaction runs.
   *
   * <pre>{@code
   * record AccountV1(long balance) {}
   * accounts.withMigration(AccountV1.class, old -> new Account(old.balance(), "EUR"))
   * }</pre>
   *
   * <p>The earlier type may be the stored class, or any other with the same fields. A table may
   * have a migration from each of several earlier types. None runs on rows that have the table's
   * type already, so they can stay in the code.
   */
  @PublicEvolving
  @CheckReturnValue
  public <T> Table<K, V> withMigration(TypeInformation<T> earlierType, Migration<T, V> migration) {
    EarlierType<T, V> earlier =
        new EarlierType<>(
            requireNonNull(earlierType, "earlierType"), requireNonNull(migration, "migration"));
    return with(next -> next.earlierTypes = Lists.with(next.earlierTypes, earlier));
  }

  /** The same, for an earlier class that has no type parameters. */
  @PublicEvolving
  @CheckReturnValue
  public <T> Table<K, V> withMigration(Class<T> earlierClass, Migration<T, V> migration) {
    return withMigration(TypeInformation.of(earlierClass), migration);
  }

  /** Returns the name under which the rows are stored. */
  public String name() {
    return name;
  }

  /** Returns the type of the keys. */
  public TypeInformation<K> keyType() {
    return keyType;
  }

  /** Returns the type of the values. */
  public TypeInformation<V> valueType() {
    return valueType;
  }

  /** Returns a new copy of the default value, if the table has one. */
  public Optional<V> defaultValue() {
    byte[] defaultValue = traits.defaultValue;
    if (defaultValue == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          InstantiationUtil.deserializeFromByteArray(valueSerializer(), defaultValue));
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The default value of table '" + name + "' cannot be read back", e);
    }
  }

  /** Tells whether a table that is {@linkplain #equals equal} also has the same default, if any. */
  @Internal
  public boolean hasDefaultOf(Table<?, ?> other) {
    return Arrays.equals(traits.defaultValue, other.traits.defaultValue)
        || Likeness.holds(defaultValue(), other.defaultValue());
  }

  /** Returns how long a row lives after its last write, if rows expire. */
  public Optional<Duration> expiry() {
    return Optional.ofNullable(traits.expiry);
  }

  /** Tells whether transactions declare the table as a whole. */
  public boolean isUnpartitioned() {
    return traits.partition != null && traits.partition.isEmpty();
  }

  /** Returns the components that make a partition, or nothing if each row stands alone. */
  @Internal
  public Optional<List<String>> partition() {
    return Optional.ofNullable(traits.partition);
  }

  /** Tells whether the rows are kept in order, in one partition or many. */
  @Internal
  public boolean isOrdered() {
    return ordered;
  }

  /** Tells whether each shard has a copy of the rows. */
  @Internal
  public boolean isReference() {
    return traits.distribution == TableTraits.Distribution.REFERENCE;
  }

  /** Tells whether a row is the sum of a part on each shard. */
  @Internal
  public boolean isCounter() {
    return counter;
  }

  /** Tells whether a write may lead to more than a new value in its row. */
  @Internal
  public boolean reactsToWrites() {
    return reactsToWrites;
  }

  /** Returns the indexes. */
  @Internal
  public List<Index<V>> indexes() {
    return traits.indexes;
  }

  /** Returns for how long past versions are kept, if they are. */
  @Internal
  public Optional<Duration> history() {
    return Optional.ofNullable(traits.history);
  }

  /** Returns what runs when a row expires, if anything does. */
  @Internal
  public Optional<ExpiryAction<K, V, ?>> expiryAction() {
    return Optional.ofNullable(traits.expiryAction);
  }

  /** Returns the triggers, in the order in which they run. */
  @Internal
  public List<Trigger<K, V>> triggers() {
    return traits.triggers;
  }

  /** Returns the types that rows can be migrated from, in the order in which they were added. */
  @Internal
  public List<EarlierType<?, V>> earlierTypes() {
    return traits.earlierTypes;
  }

  /** Tells whether the table has any invariant. */
  @Internal
  public boolean hasInvariants() {
    return !traits.rules.isEmpty();
  }

  /** Returns the reason of the first invariant that {@code value} breaks, if it breaks one. */
  @Internal
  public Optional<String> violation(V value) {
    for (int i = 0; i < traits.rules.size(); i++) {
      TableTraits.Rule<V> rule = traits.rules.get(i);
      if (!rule.invariant().holds(value)) {
        return Optional.of(rule.reason());
      }
    }
    return Optional.empty();
  }

  /**
   * Two descriptions are of one table if they agree in name, types, expiry, partitioning, indexes,
   * history, being a reference table or counters, having a default, the number of their triggers,
   * and the reasons of their invariants.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Table<?, ?> that
        && name.equals(that.name)
        && keyType.equals(that.keyType)
        && valueType.equals(that.valueType)
        && traits.agreeWith(that.traits);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name + "<" + keyType + ", " + valueType + ">";
  }

  private Table<K, V> with(Consumer<TableTraits<K, V>> change) {
    TableTraits<K, V> next = traits.copy();
    change.accept(next);
    return new Table<>(name, keyType, valueType, next);
  }

  private Table<K, V> distributedAs(TableTraits.Distribution distribution) {
    if (traits.distribution != TableTraits.Distribution.OWNED
        && traits.distribution != distribution) {
      throw new IllegalArgumentException(
          "Table '" + name + "' cannot be both a reference table and a table of counters");
    }
    return with(next -> next.distribution = distribution);
  }

  private TypeSerializer<V> valueSerializer() {
    return valueType.createSerializer(new ExecutionConfig().getSerializerConfig());
  }

  private Table<K, V> checkDefault() {
    Optional<String> broken = defaultValue().flatMap(this::violation);
    if (broken.isPresent()) {
      throw new IllegalArgumentException(
          "The default value of table '%s' breaks its own invariant: %s"
              .formatted(name, broken.get()));
    }
    return this;
  }

  /**
   * What must be true of every value in a table.
   *
   * @param <V> the type of the values
   */
  @FunctionalInterface
  public interface Invariant<V> extends Serializable {
    /** Tells whether the value is allowed. It gets a copy, so it cannot change the row. */
    boolean holds(V value);
  }

  /**
   * Reacts to a write, inside the transaction that made it and on the rows that this declared. Its
   * writes may fire triggers in turn, up to 32 deep.
   *
   * @param <K> the type of the keys
   * @param <V> the type of the values
   */
  @FunctionalInterface
  public interface Trigger<K, V> extends Step {
    /**
     * Takes the row's old and new value, with null for a missing row. An abort or an exception ends
     * the whole transaction.
     */
    void onWrite(K key, @Nullable V before, @Nullable V after, Transaction tx) throws Exception;
  }

  /**
   * Turns a stored value into one of the table's present type.
   *
   * @param <T> the earlier type of the values
   * @param <V> their present type
   */
  @PublicEvolving
  @FunctionalInterface
  public interface Migration<T, V> extends Serializable {
    /** Returns the new value. An exception, a null or a broken invariant fails the restore. */
    V migrate(T stored) throws Exception;
  }

  /**
   * A type that the table's values once had.
   *
   * @param type the type
   * @param migration what becomes of such values
   * @param <T> the earlier type of the values
   * @param <V> their present type
   */
  @Internal
  public record EarlierType<T, V>(TypeInformation<T> type, Migration<T, V> migration)
      implements Serializable {}

  /**
   * Makes an event from a row.
   *
   * @param <K> the type of the keys
   * @param <V> the type of the values
   * @param <E> the type of the events
   */
  @PublicEvolving
  @FunctionalInterface
  public interface RowMapper<K, V, E> extends Serializable {
    /** Returns the event, which must not be null. It gets copies. */
    E map(K key, V value);
  }
}
