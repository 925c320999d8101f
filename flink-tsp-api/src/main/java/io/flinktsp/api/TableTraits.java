package io.flinktsp.api;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that is optional in a {@link Table}. Nobody changes it once a table has it. */
final class TableTraits<K, V> implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Held as bytes, because a Flink type need be neither Serializable nor immutable. */
  byte @Nullable [] defaultValue;

  List<Rule<V>> rules = List.of();
  @Nullable Duration expiry;
  @Nullable ExpiryAction<K, V, ?> expiryAction;

  /**
   * The components that make a partition. Null if each row is its own, and empty if all are one.
   */
  @Nullable List<String> partition;

  List<Table.Trigger<K, V>> triggers = List.of();
  List<Table.EarlierType<?, V>> earlierTypes = List.of();
  List<Index<V>> indexes = List.of();
  @Nullable Duration history;
  Distribution distribution = Distribution.OWNED;

  /** Which shards hold a row. */
  enum Distribution {
    OWNED,
    REFERENCE,
    COUNTER
  }

  record Rule<V>(Table.Invariant<V> invariant, String reason) implements Serializable {}

  TableTraits<K, V> copy() {
    TableTraits<K, V> copy = new TableTraits<>();
    copy.defaultValue = defaultValue;
    copy.rules = rules;
    copy.expiry = expiry;
    copy.expiryAction = expiryAction;
    copy.partition = partition;
    copy.triggers = triggers;
    copy.earlierTypes = earlierTypes;
    copy.indexes = indexes;
    copy.history = history;
    copy.distribution = distribution;
    return copy;
  }

  /** See {@link Table#equals}. */
  boolean agreeWith(TableTraits<?, ?> that) {
    return Objects.equals(expiry, that.expiry)
        && Objects.equals(partition, that.partition)
        && Objects.equals(history, that.history)
        && indexes.equals(that.indexes)
        && distribution == that.distribution
        && triggers.size() == that.triggers.size()
        && (defaultValue == null) == (that.defaultValue == null)
        && reasons().equals(that.reasons());
  }

  private List<String> reasons() {
    return rules.stream().map(Rule::reason).toList();
  }
}
