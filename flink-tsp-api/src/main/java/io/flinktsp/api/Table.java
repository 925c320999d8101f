package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.value.Likeness;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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

  /** Held as bytes, because a Flink type need be neither Serializable nor immutable. */
  private final byte @Nullable [] defaultValue;

  private final List<Rule<V>> rules;
  private final @Nullable Duration expiry;

  /**
   * The components that make a partition. Null if each row is its own, and empty if all are one.
   */
  private final @Nullable List<String> partition;

  private final List<Trigger<K, V>> triggers;
  private final List<EarlierType<?, V>> earlierTypes;

  private Table(
      String name,
      TypeInformation<K> keyType,
      TypeInformation<V> valueType,
      byte @Nullable [] defaultValue,
      List<Rule<V>> rules,
      @Nullable Duration expiry,
      @Nullable List<String> partition,
      List<Trigger<K, V>> triggers,
      List<EarlierType<?, V>> earlierTypes) {

    this.name = name;
    this.keyType = keyType;
    this.valueType = valueType;
    this.defaultValue = defaultValue;
    this.rules = rules;
    this.expiry = expiry;
    this.partition = partition;
    this.triggers = triggers;
    this.earlierTypes = earlierTypes;
  }

  /** Describes a table with no default value and no invariant. */
  public static <K, V> Table<K, V> of(
      String name, TypeInformation<K> keyType, TypeInformation<V> valueType) {
    return new Table<>(
        Names.check("table", name),
        requireNonNull(keyType, "keyType"),
        requireNonNull(valueType, "valueType"),
        null,
        List.of(),
        null,
        null,
        List.of(),
        List.of());
  }

  /** Describes a table whose key and value classes have no type parameters. */
  public static <K, V> Table<K, V> of(String name, Class<K> keyClass, Class<V> valueClass) {
    return of(name, TypeInformation.of(keyClass), TypeInformation.of(valueClass));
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
      return new Table<>(
              name, keyType, valueType, bytes, rules, expiry, partition, triggers, earlierTypes)
          .checkDefault();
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
    Rule<V> rule =
        new Rule<>(requireNonNull(invariant, "invariant"), requireNonNull(reason, "reason"));
    return new Table<>(
            name,
            keyType,
            valueType,
            defaultValue,
            Lists.with(rules, rule),
            expiry,
            partition,
            triggers,
            earlierTypes)
        .checkDefault();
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
    return new Table<>(
        name,
        keyType,
        valueType,
        defaultValue,
        rules,
        Durations.check("expiry of table '" + name + "'", expiry),
        partition,
        triggers,
        earlierTypes);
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
    return new Table<>(
        name,
        keyType,
        valueType,
        defaultValue,
        rules,
        expiry,
        List.of(components),
        triggers,
        earlierTypes);
  }

  /**
   * Returns a table whose rows are all in one {@linkplain #partitionedBy partition}. Transactions
   * declare it as a whole, also by declaring one of its rows.
   */
  @CheckReturnValue
  public Table<K, V> unpartitioned() {
    return new Table<>(
        name, keyType, valueType, defaultValue, rules, expiry, List.of(), triggers, earlierTypes);
  }

  /**
   * Returns a table that runs {@code trigger} after each put, and each delete of a row that exists.
   * Triggers run in the order in which they were added.
   */
  @CheckReturnValue
  public Table<K, V> withTrigger(Trigger<K, V> trigger) {
    return new Table<>(
        name,
        keyType,
        valueType,
        defaultValue,
        rules,
        expiry,
        partition,
        Lists.with(triggers, requireNonNull(trigger, "trigger")),
        earlierTypes);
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
    return new Table<>(
        name,
        keyType,
        valueType,
        defaultValue,
        rules,
        expiry,
        partition,
        triggers,
        Lists.with(earlierTypes, earlier));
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
    return Arrays.equals(defaultValue, other.defaultValue)
        || Likeness.holds(defaultValue(), other.defaultValue());
  }

  /** Returns how long a row lives after its last write, if rows expire. */
  public Optional<Duration> expiry() {
    return Optional.ofNullable(expiry);
  }

  /** Tells whether transactions declare the table as a whole. */
  public boolean isUnpartitioned() {
    return partition != null && partition.isEmpty();
  }

  /** Returns the components that make a partition, or nothing if each row stands alone. */
  @Internal
  public Optional<List<String>> partition() {
    return Optional.ofNullable(partition);
  }

  /** Tells whether the rows are kept in order, in one partition or many. */
  @Internal
  public boolean isOrdered() {
    return partition != null;
  }

  /** Returns the triggers, in the order in which they run. */
  @Internal
  public List<Trigger<K, V>> triggers() {
    return triggers;
  }

  /** Returns the types that rows can be migrated from, in the order in which they were added. */
  @Internal
  public List<EarlierType<?, V>> earlierTypes() {
    return earlierTypes;
  }

  /** Tells whether the table has any invariant. */
  @Internal
  public boolean hasInvariants() {
    return !rules.isEmpty();
  }

  /** Returns the reason of the first invariant that {@code value} breaks, if it breaks one. */
  @Internal
  public Optional<String> violation(V value) {
    for (int i = 0; i < rules.size(); i++) {
      Rule<V> rule = rules.get(i);
      if (!rule.invariant().holds(value)) {
        return Optional.of(rule.reason());
      }
    }
    return Optional.empty();
  }

  /**
   * Two descriptions are of one table if they agree in name, types, expiry, partitioning, having a
   * default, the number of their triggers, and the reasons of their invariants.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Table<?, ?> that
        && name.equals(that.name)
        && keyType.equals(that.keyType)
        && valueType.equals(that.valueType)
        && Objects.equals(expiry, that.expiry)
        && Objects.equals(partition, that.partition)
        && triggers.size() == that.triggers.size()
        && (defaultValue == null) == (that.defaultValue == null)
        && reasons().equals(that.reasons());
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name + "<" + keyType + ", " + valueType + ">";
  }

  private List<String> reasons() {
    return rules.stream().map(Rule::reason).toList();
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

  private record Rule<V>(Invariant<V> invariant, String reason) implements Serializable {}
}
