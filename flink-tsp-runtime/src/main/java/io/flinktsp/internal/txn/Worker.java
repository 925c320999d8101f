package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.definition.OpenSteps;
import io.flinktsp.internal.definition.Places;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.Footprint;
import io.flinktsp.internal.store.TableStore;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one transaction at a time, with its own copy of the user's functions and serializers. */
public final class Worker implements AutoCloseable {
  private final Definition definition;
  private final Catalog catalog;
  private final TableStore[] tables;
  private final Routine[] routines;
  private final boolean[] splittable;
  private final AccessSet set;
  private final RowAccess rows;
  private final Activity activity = new Activity();
  private final OpenSteps openSteps = new OpenSteps();

  private final Interpreter interpreter;
  private final OutputSizes sizes;
  private final Places places;
  private final KeyPredictor predictor;
  private final Serializers serializers;
  private final Supplier<String> atPosition = this::describe;

  // Most workers never need these.
  private @Nullable Prefetcher prefetcher;
  private @Nullable OptimisticRun optimistic;

  // The transaction that is running.
  private @Nullable Wave currentWave;
  private int currentPosition;

  /**
   * The definition and the serializers are for this worker alone, and the tables are the shard's.
   */
  public Worker(
      Definition definition, Serializers serializers, TableStore[] tables, KeyPredictor predictor) {
    this.predictor = predictor;
    this.definition = definition;
    this.catalog = serializers.catalog();
    this.tables = tables;
    places = new Places(definition, serializers);
    routines = Routine.allOf(definition, serializers);
    splittable = new boolean[routines.length];
    set = new AccessSet(catalog, tables, definition.settings(), predictor);
    rows = new RowAccess(set);
    sizes = new OutputSizes(definition, serializers);
    this.serializers = serializers;
    interpreter = new Interpreter(definition, set, rows, sizes);
  }

  public void open() throws Exception {
    for (TransactionFunction<?, ?> function : definition.functions()) {
      openSteps.open(function.stateAccess());
      openSteps.openAll(function.postProcesses());
      for (SlidingWindow<?> window : function.links().windows()) {
        openSteps.openAll(window.triggers());
      }
    }
    for (Table<?, ?> table : definition.tables()) {
      openSteps.openAll(table.triggers());
    }
    for (Routine routine : routines) {
      splittable[routine.steps.input] = routine.canSplit();
    }
  }

  public Activity activity() {
    return activity;
  }

  /** Runs a transaction whose predecessors on its rows have all run, and sets its output. */
  public void run(Wave wave, int position) throws Exception {
    run(wave, position, null);
  }

  /** Runs the transactions from {@code from} up to {@code to}. */
  public void runAll(Wave wave, int from, int to) throws Exception {
    if (prefetcher == null) {
      prefetcher = new Prefetcher(serializers, tables);
    }
    for (int start = from; start < to; start += Prefetcher.TRANSACTIONS) {
      int end = Math.min(to, start + Prefetcher.TRANSACTIONS);
      prefetcher.fetch(wave, start, end);
      for (int position = start; position < end; position++) {
        run(wave, position, null);
      }
    }
  }

  /**
   * Runs a transaction, whose operations may have been listed already, unless the wave is to pause.
   */
  public void run(Wave wave, int position, @Nullable OperationList listed) throws Exception {
    if (wave.held().isSpent()) {
      return;
    }

    enter(wave, position);
    try {
      interpreter.run(wave, position, callAt(wave, position), listed);
    } catch (Exception | Error fatal) {
      Places.attach(fatal, atPosition);
      throw fatal;
    } finally {
      activity.exit();
    }
  }

  /** Call on the shard's own thread, before the first {@link #runOptimistically}. */
  public void openOverlays() {
    if (optimistic == null) {
      optimistic = new OptimisticRun(definition, catalog, tables, sizes, predictor);
    }
  }

  /** See {@link OptimisticRun#run}. Call while nothing is committed. */
  public @Nullable Footprint runOptimistically(Wave draft, int position)
      throws InterruptedException {
    if (draft.held().isSpent()) {
      return null;
    }
    enter(draft, position);
    try {
      return requireNonNull(optimistic).run(draft, position, callAt(draft, position));
    } finally {
      activity.exit();
    }
  }

  /** Goes on with a wave that has paused, until it ends or has to pause again. */
  public void resume(Wave wave) throws Exception {
    for (int position = wave.emitted();
        position < wave.size() && !wave.held().isSpent();
        position++) {
      if (!wave.hasRun(position)) {
        run(wave, position);
      }
    }
  }

  public boolean declaresNothing(int input) {
    return routines[input].declaresNothing;
  }

  public boolean canSplit(int input) {
    return splittable[input];
  }

  /** Lists a transaction's operations, or returns null if it has to run whole. */
  public @Nullable SplitTransaction split(Wave wave, int position) throws InterruptedException {
    int input = wave.bundle(position).input();
    if (!splittable[input]) {
      return null;
    }
    Object held = wave.bundle(position).event(wave.index(position));
    enter(wave, position);
    try {
      // The plan may change its event, which the turn needs unchanged if it plans again.
      Object event =
          routines[input].steps.eventCopier.apply(
              held instanceof LateEvent late ? late.event() : held);
      OperationList list = routines[input].steps.list(event, catalog);
      set.open(wave, position, false);
      return SplitTransaction.of(list, rows, set);
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      return null; // Its turn meets the same fault, at the right point among its conditions.
    } catch (Error e) {
      Places.attach(e, atPosition);
      throw e;
    } finally {
      activity.exit();
    }
  }

  /**
   * Runs a vertex of a split transaction, and returns false if that looks like an abort. So does a
   * value that breaks an invariant, which no other transaction's function should ever see.
   */
  public boolean guess(
      Wave wave,
      int position,
      int access,
      SplitTransaction split,
      int vertex,
      @Nullable Object version) {
    if (wave.held().isSpent()) {
      return false;
    }
    BoundTable table =
        access == SplitTransaction.NONE ? null : catalog.get(wave.tableOf(position, access));
    enter(wave, position);
    try {
      if (!split.guess(vertex, catalog, table, version)) {
        return false;
      }
      Object published = split.publishes(vertex) ? split.operationOf(vertex).left() : null;
      if (published != null) {
        interpreter.hold(wave, sizes.ofRow(wave.tableOf(position, access), published));
      }
      return published == null || requireNonNull(table).violation(published) == null;
    } catch (Throwable e) {
      return false; // If the inputs were right, the transaction's turn throws it again.
    } finally {
      activity.exit();
    }
  }

  /** Returns what is committed to the row of an access, which nobody may be writing. */
  public @Nullable Object committed(Wave wave, int position, int access) {
    int table = wave.tableOf(position, access);
    return catalog
        .get(table)
        .valueAt(
            tables[table].value(wave.slot(access)),
            wave.bundle(position).timestamp(wave.index(position)));
  }

  /** Returns the record for an event that does not run. */
  public Object outputOf(Refusal refusal) throws Exception {
    Outcome<Object, Object> outcome = refusal.outcome();
    Steps steps = routines[refusal.input()].steps;
    return outsideWave(
        refusal.input(),
        outcome.event(),
        outcome.timestamp(),
        () -> {
          try {
            return steps.postProcess(outcome);
          } catch (Exception e) {
            return steps.postProcessFailure(
                Failures.outcomeOf(
                    definition, steps.input, outcome.event(), outcome.timestamp(), e));
          }
        });
  }

  /** Returns the records for a transaction whose pre-process has thrown on the shard. */
  public List<Effects.Output> outputsOf(
      int function, Object event, long timestamp, Exception exception) throws Exception {
    return outsideWave(
        function,
        event,
        timestamp,
        () -> interpreter.fail(new Call(routines[function], event, timestamp, false), exception));
  }

  @Override
  public void close() throws Exception {
    openSteps.close();
  }

  private Call callAt(Wave wave, int position) {
    Bundle bundle = wave.bundle(position);
    Object event = bundle.event(wave.index(position));
    long timestamp = bundle.timestamp(wave.index(position));
    boolean late = false;
    if (wave.hasLateEvents() && event instanceof LateEvent wrapper) {
      event = wrapper.event();
      timestamp = wrapper.timestamp();
      late = true;
    }
    return new Call(routines[bundle.input()], event, timestamp, late);
  }

  private void enter(Wave wave, int position) {
    if (currentWave != wave) {
      currentWave = wave; // Rarely, which spares the write barrier.
    }
    currentPosition = position;
    activity.enter(atPosition);
  }

  private String describe() {
    Wave wave = requireNonNull(currentWave);
    Bundle bundle = wave.bundle(currentPosition);
    int index = wave.index(currentPosition);
    Object held = bundle.event(index);
    return held instanceof LateEvent late
        ? places.describe(
            bundle.input(), late.event(), late.timestamp(), bundle.orderKey(index), true)
        : places.describe(
            bundle.input(), held, bundle.timestamp(index), bundle.orderKey(index), false);
  }

  /** Post-processes an event that does not run. */
  private <T> T outsideWave(int function, Object event, long timestamp, Callable<T> work)
      throws Exception {
    Supplier<String> description = () -> places.describe(function, event, timestamp, null, false);
    activity.enter(description);
    try {
      return work.call();
    } catch (Exception | Error fatal) {
      Places.attach(fatal, description);
      throw fatal;
    } finally {
      activity.exit();
    }
  }
}
