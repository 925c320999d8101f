package io.flinktsp.internal.txn;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.order.KeyIndex;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.AccessError;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowFinder;
import io.flinktsp.internal.store.TableStore;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows and partitions that one transaction after another may use, with what it has written to
 * them. They are numbered as its members. The declared keys are the first members, and a
 * transaction that declares nothing adds each other key when it first uses it.
 */
final class AccessSet {
  static final int NONE = -1;

  /** One in so many of the keys that nobody foresaw is shown to the predictor. It is a prime. */
  private static final int LESSON_PERIOD = 61;

  final Catalog catalog;
  final Decision decision = new Decision();
  final Allowance allowance;
  final Writes writes = new Writes();

  private final TableStore[] stores;
  private final KeyPredictor predictor;

  // The members are a stretch of these two. They are the bundle's and the wave's until the set
  // grows.
  private DeclaredKeys keys = new DeclaredKeys(0);
  private int[] slots = {};
  private int firstKey;
  private int firstSlot;
  private int size;
  private boolean mayGrow;
  private boolean hasGrown;
  private @Nullable KeyIndex index;
  private long timestamp;

  /** The table in which the transaction has declared its function's partition, or NONE. */
  private int partitionTable = NONE;

  // Where the transaction is, if it declares nothing.
  private Bundle source = new Bundle(0, 0, 0);
  private int sourceIndex;
  private @Nullable RowFinder finder;

  private long unforeseen;

  AccessSet(Catalog catalog, TableStore[] stores, Settings settings, KeyPredictor predictor) {
    this.predictor = predictor;
    this.catalog = catalog;
    this.stores = stores;
    allowance = new Allowance(settings, decision);
  }

  /**
   * Starts on a transaction. References are stored only where they change, which spares the write
   * barrier.
   *
   * @param growing whether it declares nothing, in which case no other may be using the stores
   */
  void open(Wave wave, int position, boolean growing) {
    Bundle bundle = wave.bundle(position);
    int transaction = wave.index(position);
    if (keys != bundle.keys() || slots != wave.slots() || index != null) {
      keys = bundle.keys();
      slots = wave.slots();
      index = null;
    }
    firstKey = bundle.firstKey(transaction);
    firstSlot = wave.firstAccess(position);
    size = bundle.endKey(transaction) - firstKey;
    timestamp = bundle.timestamp(transaction);
    if (growing && (source != bundle || finder != wave.finder())) {
      source = bundle;
      finder = wave.finder();
    }
    sourceIndex = transaction;
    mayGrow = growing;
    hasGrown = false;
    writes.reset(size);
    decision.reset();
    allowance.reset();
  }

  int size() {
    return size;
  }

  long timestamp() {
    return timestamp;
  }

  /** Call before the transactions of each place. */
  void setPartitionTable(int table) {
    partitionTable = table;
  }

  /** Returns the partition of the running function, or null if that is not partitioned. */
  @Nullable Object partition() {
    return partitionTable == NONE ? null : catalog.get(partitionTable).keyOf(partitionKey());
  }

  RowKey partitionKey() {
    int member = partitionTable == NONE ? NONE : size - 1;
    while (member != NONE && tableIndex(member) != partitionTable) {
      member--;
    }
    return member == NONE ? KeyComponents.SINGLE_PARTITION : key(member);
  }

  boolean mayGrow() {
    return mayGrow;
  }

  /** Returns null if all rows are on this shard. Only for a set that may grow. */
  @Nullable RowFinder finder() {
    return finder;
  }

  /** Returns a table's index, or fails the transaction if the operator does not have it. */
  int indexOf(Table<?, ?> table) {
    try {
      return catalog.indexOf(table);
    } catch (IllegalArgumentException foreign) {
      throw decision.fail(foreign);
    }
  }

  /** Returns the member with a key, which is added if the set may grow, or else NONE. */
  int memberOf(int table, long code, @Nullable Object body) {
    int member = find(table, code, body);
    return member == NONE && mayGrow ? add(table, code, body, NONE) : member;
  }

  /** Returns the member that declares this single row, if a glance finds it, or else NONE. */
  int findRow(int table, byte[] row, boolean write) {
    for (int member = 0; size <= KeyIndex.SCAN_LIMIT && member < size; member++) {
      DeclaredRows rows = tableIndex(member) == table ? declaredRows(member) : null;
      if (rows != null && (write ? rows.mayWrite(row) : rows.names(row))) {
        return member;
      }
    }
    return NONE;
  }

  /** Returns the member of a hidden table that has the key of another member. */
  int beside(int member, int hiddenTable) {
    return memberOf(hiddenTable, keys.code(firstKey + member), keys.body(firstKey + member));
  }

  int find(int table, long code, @Nullable Object body) {
    int key =
        size <= KeyIndex.SCAN_LIMIT
            ? keys.scan(firstKey, firstKey + size, table, code, body)
            : findIndexed(table, code, body);
    return key < 0 ? NONE : key - firstKey;
  }

  /** Returns the member whose key is known, or predicted, to be this very object, or else NONE. */
  int findObject(int table, Object key) {
    int found =
        size <= KeyIndex.SCAN_LIMIT ? keys.scanObjects(firstKey, firstKey + size, table, key) : -1;
    return found >= 0 ? found - firstKey : mayGrow ? addIfPredicted(table, key) : NONE;
  }

  /** Takes note of an immutable object that is a member's key. */
  void noteObject(int member, Object key) {
    keys.noteObject(firstKey + member, key);
    if (mayGrow && ++unforeseen % LESSON_PERIOD == 0) {
      predictor.learn(source, sourceIndex, tableIndex(member), key);
    }
  }

  int tableIndex(int member) {
    return keys.table(firstKey + member);
  }

  BoundTable table(int member) {
    return catalog.get(tableIndex(member));
  }

  RowKey key(int member) {
    return new RowKey(keys.code(firstKey + member), keys.body(firstKey + member));
  }

  boolean mayWrite(int member) {
    return keys.isWrite(firstKey + member);
  }

  /**
   * Returns the rows to which a partition is limited, or null. An expiry action that declares
   * nothing has its own row declared for it, which must not keep it from the others.
   */
  @Nullable DeclaredRows declaredRows(int member) {
    return mayGrow ? null : keys.rows(firstKey + member);
  }

  TableStore store(int member) {
    return stores[tableIndex(member)];
  }

  TableStore storeOfTable(int table) {
    return stores[table];
  }

  int slot(int member) {
    return slots[firstSlot + member];
  }

  /** Returns the key, or fails the transaction if it is null. */
  Object checkKey(int table, @Nullable Object key) {
    if (key == null) {
      throw decision.misuse(catalog.get(table).describeKey(null), "cannot exist");
    }
    return key;
  }

  /** Returns the size of a value, or fails the transaction if it cannot be stored. */
  int checkSize(BoundTable table, Object value) {
    try {
      return table.checkSize(value);
    } catch (RuntimeException e) {
      throw decision.fail(e);
    }
  }

  /** Fails the transaction if the body of a key, or an encoded key, is too long. */
  void checkLength(BoundTable table, Object key) {
    try {
      table.checkLength(key);
    } catch (IllegalArgumentException tooLong) {
      throw decision.fail(tooLong);
    }
  }

  RuntimeException undeclared(String subject) {
    return decision.misuse(subject, "was used, but pre-process did not declare it");
  }

  RuntimeException readOnly(String subject) {
    return decision.misuse(subject, "was written, but pre-process declared it for reading");
  }

  private int findIndexed(int table, long code, @Nullable Object body) {
    if (index == null) {
      index = new KeyIndex(keys, firstKey);
    }
    return index.find(firstKey + size, table, code, body);
  }

  private int addIfPredicted(int table, Object object) {
    DeclaredKeys predicted = source.predictedKeys();
    int key =
        predicted == null
            ? -1
            : predicted.scanObjects(
                source.firstPredicted(sourceIndex),
                source.firstPredicted(sourceIndex + 1),
                table,
                object);
    if (predicted == null || key < 0) {
      return NONE;
    }
    int member = find(table, predicted.code(key), predicted.body(key));
    return member != NONE
        ? member
        : add(table, predicted.code(key), predicted.body(key), predicted.hint(key));
  }

  private int add(int table, long code, @Nullable Object body, int hint) {
    BoundTable bound = catalog.get(table);
    if (!bound.isOrdered()) {
      allowance.takeRow(bound);
    }
    if (body != null) {
      checkLength(bound, body);
    }
    makeRoom();
    try {
      slots[size] =
          finder == null
              ? stores[table].slot(code, body, hint)
              : finder.slotOf(table, new RowKey(code, body));
    } catch (AccessError missing) {
      throw decision.interrupt(missing);
    } catch (Exception e) {
      throw decision.interrupt(new AccessError(e));
    }
    keys.add(table, code, body, true);
    writes.add();
    return size++;
  }

  private void makeRoom() {
    if (!hasGrown) {
      DeclaredKeys own = new DeclaredKeys(size + 4);
      for (int member = 0; member < size; member++) {
        own.add(keys, firstKey + member);
      }
      keys = own;
      slots = Arrays.copyOfRange(slots, firstSlot, firstSlot + size + 4);
      firstKey = 0;
      firstSlot = 0;
      index = null;
      hasGrown = true;
    } else if (size == slots.length) {
      slots = Arrays.copyOf(slots, 2 * size);
    }
  }
}
