package io.flinktsp.internal.txn;

import io.flinktsp.internal.definition.ExpiryEvent;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.store.Catalog;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Learns which fields of their events the functions that declare nothing use as keys. Another
 * thread can then encode those keys and look for their slots beforehand, as it does for declared
 * ones.
 *
 * <p>A prediction only saves work. It is used if the function passes that very object for that
 * table, and adds nothing to the transaction otherwise.
 */
public final class KeyPredictor {
  private static final int MOST_RULES = 8;

  /** The rules are learnt afresh after so many bundles, so that those which stop holding go. */
  private static final int BUNDLES_PER_LESSON = 4096;

  /** By input, what reads each field of its events. */
  private final List<List<Function<Object, @Nullable Object>>> fields;

  /** By input. Each list is immutable. */
  private final AtomicReferenceArray<List<Rule>> rules;

  // The predicting thread's own.
  private final Serializers serializers;
  private @Nullable Catalog catalog;
  private long bundles;

  private record Rule(int field, int table) {
    // Not the record's own, which on Java 17 pins the job's class loader in a cache of the JDK.
    boolean isAmong(List<Rule> known) {
      return known.stream().anyMatch(rule -> rule.field == field && rule.table == table);
    }
  }

  public KeyPredictor(Serializers serializers) {
    this.serializers = serializers;
    fields = serializers.eventFields();
    rules = new AtomicReferenceArray<>(fields.size());
    forget();
  }

  /** Gives a bundle the keys that its transactions are likely to use. One thread calls this. */
  public void predict(Bundle bundle) {
    List<Rule> known = rules.get(bundle.input());
    if (known.isEmpty()) {
      return;
    }
    if (catalog == null) {
      catalog = serializers.catalog();
    }
    DeclaredKeys keys = new DeclaredKeys(bundle.size() * known.size());
    for (int index = 0; index < bundle.size(); index++) {
      for (Rule rule : known) {
        add(keys, catalog, rule.table, fieldOf(bundle, index, rule.field));
      }
    }
    bundle.setPredictedKeys(keys);
    if (++bundles % BUNDLES_PER_LESSON == 0) {
      forget();
    }
  }

  /** Hears of an immutable key that was not predicted. Any worker may call this. */
  void learn(Bundle bundle, int index, int table, Object key) {
    for (int field = 0; field < fields.get(bundle.input()).size(); field++) {
      if (fieldOf(bundle, index, field) == key) {
        Rule rule = new Rule(field, table);
        rules.updateAndGet(
            bundle.input(),
            known ->
                known.size() == MOST_RULES || rule.isAmong(known)
                    ? known
                    : Stream.concat(known.stream(), Stream.of(rule)).toList());
      }
    }
  }

  private void forget() {
    for (int input = 0; input < fields.size(); input++) {
      rules.set(input, List.of());
    }
  }

  private @Nullable Object fieldOf(Bundle bundle, int index, int field) {
    Object event = bundle.event(index);
    return event instanceof LateEvent || event instanceof ExpiryEvent
        ? null
        : fields.get(bundle.input()).get(field).apply(event);
  }

  /** Adds one key whatever the field holds, so that all transactions have equally many. */
  private static void add(DeclaredKeys keys, Catalog catalog, int table, @Nullable Object key) {
    Object body = null;
    try {
      body = key == null ? null : catalog.get(table).bodyOf(key);
    } catch (RuntimeException unfit) {
      // If the function does use it, it is told why it cannot.
    }
    keys.add(table, key == null || body == null ? 0 : RowKey.codeOf(key, body), body, true);
    if (key != null && body != null) {
      keys.noteObject(keys.size() - 1, key);
    }
  }
}
