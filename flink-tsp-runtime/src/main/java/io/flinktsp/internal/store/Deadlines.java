package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.ExpiryAction;
import io.flinktsp.internal.key.DerivedKey;

/**
 * The deadlines of the rows of a table whose expiry runs a function, each with that function's
 * event. For one thread.
 */
public final class Deadlines implements Derivation {
  private final ExpiryAction<Object, Object, ?> action;
  private final BoundTable rows;
  private final BoundTable entries;
  private final int table;

  @SuppressWarnings("unchecked") // It is given the table's own keys and values only.
  Deadlines(BoundTable rows, BoundTable entries, int table) {
    action = (ExpiryAction<Object, Object, ?>) rows.table().expiryAction().orElseThrow();
    this.rows = rows;
    this.entries = entries;
    this.table = table;
  }

  @Override
  public int table() {
    return table;
  }

  @Override
  public long fingerprint() {
    return action.fingerprint();
  }

  @Override
  public Entry entryOf(Object key, Object held) {
    byte[] entry = keyOf(key, held);
    Object event = action.events().map(decode(entry).row(), rows.copy(rows.valueIn(held)));
    requireNonNull(
        event, () -> "The event for the expiry of the " + rows.describeKey(key) + " is null");
    return new Entry(entry, entries.copy(event), entries.checkSize(event));
  }

  /** Returns the key of a row's entry. */
  public byte[] keyOf(Object key, Object held) {
    return entries.encode(new DerivedKey(key, ((Expiring) held).deadline()));
  }

  /** Returns the row's key and its deadline. */
  public DerivedKey decode(byte[] entry) {
    return (DerivedKey) entries.decode(entry);
  }

  @Override
  public String toString() {
    return "expiry of table '" + rows.table().name() + "'";
  }
}
