package io.flinktsp.internal.route;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Partitioning;
import io.flinktsp.api.PreProcess;
import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.ExpiryEvent;
import io.flinktsp.internal.definition.FailedByOptionException;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.OpenSteps;
import io.flinktsp.internal.definition.Place;
import io.flinktsp.internal.definition.Places;
import io.flinktsp.internal.definition.Receipts;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.store.Catalog;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pre-processes one function's events, and adds the keys that the user does not see. For one
 * thread.
 */
public final class Declarer implements AutoCloseable {
  private final int input;
  private final PreProcess<Object> preProcess;
  private final @Nullable Receipts receipts;
  private final boolean collects;
  private final boolean runsBatches;
  private final int[] hiddenTables;
  private final Catalog catalog;
  private final boolean hasDerivedTables;

  /** The table whose expired rows are the events, or NONE. */
  private final int expiringTable;

  /** Null unless the function is partitioned. */
  private final @Nullable PartitionRule partitionRule;

  private final int partitionTable;
  private final Declaration declaration;
  private final Activity activity;
  private final OpenSteps steps = new OpenSteps();
  private final Places places;
  private final List<Place> failing;
  private final Supplier<String> description = this::describe;

  // What is being declared.
  private Object current = this;
  private long currentTimestamp;
  private RowKey partition = KeyComponents.SINGLE_PARTITION;

  /** Takes a copy of the definition that no other thread uses. */
  @SuppressWarnings("unchecked") // The input's events are of the function's type.
  public Declarer(
      Definition definition,
      Flows flows,
      Catalog catalog,
      int input,
      Activity activity,
      Places places) {
    this.places = places;
    failing = places.failing(definition.functions().get(input).name());
    this.activity = activity;
    this.input = input;
    collects = flows.collectorOf(input) != Flows.NONE;
    runsBatches = flows.membersOf(input) != Flows.NONE;
    int users = runsBatches ? flows.membersOf(input) : input;
    this.catalog = catalog;
    hasDerivedTables = catalog.hasDerivedTables();
    expiringTable = flows.expiringTableOf(input);
    preProcess = (PreProcess<Object>) definition.functions().get(users).preProcess();
    receipts = Receipts.of(definition, users);
    hiddenTables = flows.hiddenTablesOf(input);
    Partitioning<?, ?> partitioning = definition.functions().get(input).links().partitioning();
    partitionRule =
        partitioning == null
            ? null
            : new PartitionRule(
                definition.functions().get(users).name(), partitioning, flows, catalog, input);
    partitionTable = flows.partitionTableOf(input);
    declaration = new Declaration(catalog, definition.settings().maxKeys());
  }

  public void open() throws Exception {
    steps.open(preProcess);
  }

  public Activity activity() {
    return activity;
  }

  /** Adds the event's keys, unless it is skipped or this throws. Returns false if it is skipped. */
  public boolean declare(Object event, long timestamp, DeclaredKeys keys) throws Exception {
    declaration.open(keys, timestamp);
    current = event;
    currentTimestamp = timestamp;
    activity.enter(description);
    boolean declared = false;
    try {
      if (!failing.isEmpty()) {
        checkNotFailing(event, timestamp);
      }
      declared =
          expiringTable != Flows.NONE
              ? declareExpiry((ExpiryEvent) event)
              : runsBatches
                  ? declareBatch((List<?>) event)
                  : collects ? declareMember(event) : declareEvent(event);
      return declared;
    } catch (Error e) {
      Places.attach(e, description);
      throw e;
    } finally {
      declaration.close();
      activity.exit();
      if (!declared) {
        declaration.withdraw();
      }
    }
  }

  @Override
  public void close() throws Exception {
    steps.close();
  }

  /**
   * Returns the partition of the event that was declared last. Withdraws its keys and throws if
   * that is not the given one, which may be on this shard alone.
   */
  public RowKey checkPartition(RowKey expected) {
    if (!expected.equals(partition)) {
      declaration.withdraw();
      throw new IllegalArgumentException(
          "A follow-up has another partition than it had when it was scheduled");
    }
    return partition;
  }

  long orderKey() {
    return declaration.orderKey();
  }

  /** Names the event that was declared last. */
  String describe() {
    return places.describe(input, current, currentTimestamp, null, false);
  }

  /** Takes the last event's keys out again. */
  void withdraw() {
    declaration.withdraw();
  }

  private void checkNotFailing(Object event, long timestamp) throws FailedByOptionException {
    for (Place place : failing) {
      if (place.matches(timestamp, () -> places.checksumOf(input, event))) {
        throw new FailedByOptionException(place);
      }
    }
  }

  private boolean declareEvent(Object event) throws Exception {
    preProcess.declare(event, declaration);
    if (declaration.isSkipped()) {
      return false;
    }
    addHiddenTables();
    addId(event);
    return true;
  }

  /** An event that throws still joins its batch, where it throws again and so fails all of it. */
  private boolean declareMember(Object event) throws Exception {
    boolean joins;
    try {
      preProcess.declare(event, declaration);
      joins = !declaration.isSkipped();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      joins = true;
    }
    declaration.withdraw();
    if (joins) {
      addHiddenTables();
    }
    return joins;
  }

  @SuppressWarnings("unchecked") // The key is one of the table's.
  private boolean declareExpiry(ExpiryEvent expiry) throws Exception {
    declaration.write(
        (Table<Object, ?>) catalog.get(expiringTable).table(),
        expiry.keyIn(catalog, expiringTable));
    return declareEvent(expiry.event());
  }

  private boolean declareBatch(List<?> members) throws Exception {
    for (Object member : members) {
      preProcess.declare(((Outcome<?, ?>) member).event(), declaration);
    }
    addHiddenTables();
    for (Object member : members) {
      addId(((Outcome<?, ?>) member).event());
    }
    return true;
  }

  private void addHiddenTables() throws Exception {
    if (hasDerivedTables) {
      declaration.addDerived();
    }

    if (partitionRule != null) {
      partition = partitionRule.partitionOf(current);
      partitionRule.check(partition, declaration.keys(), declaration.firstKey());
      declaration.addPartition(partitionTable, partition, false);
    }
    for (int table : hiddenTables) {
      declaration.addPartition(table, partition, true);
    }
  }

  private void addId(Object event) {
    if (receipts != null) {
      String id = receipts.idOf(event);
      if (id != null) {
        declaration.addId(receipts.table(), id);
      }
    }
  }
}
