package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.OpenSteps;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.TableStore;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one transaction at a time, with its own copy of the user's functions and serializers. */
public final class Worker implements AutoCloseable {
  private final Definition definition;
  private final Catalog catalog;
  private final TableStore[] caches;
  private final Steps[] inputs;
  private final boolean[] splittable;
  private final Writes writes = new Writes();
  private final Activity activity = new Activity();
  private final OpenSteps openSteps = new OpenSteps();

  /** Null if the flows are plain. */
  private final @Nullable FlowRunner flowRunner;

  /**
   * The definition and the serializers are for this worker alone, and the caches are the shard's.
   */
  public Worker(Definition definition, Serializers serializers, TableStore[] caches) {
    this.definition = definition;
    this.catalog = serializers.catalog();
    this.caches = caches;
    inputs = new Steps[definition.functions().size()];
    Arrays.setAll(inputs, input -> new Steps(definition, serializers, input));
    splittable = new boolean[inputs.length];
    Flows flows = new Flows(definition);
    flowRunner =
        flows.isPlain()
            ? null
            : new FlowRunner(definition, catalog, caches, Stage.allOf(definition, flows, inputs));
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
    for (Steps steps : inputs) {
      splittable[steps.input] = flowRunner == null && steps.canSplit();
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
    for (int position = from; position < to; position++) {
      run(wave, position, null);
    }
  }

  /** Runs a transaction, whose operations may have been listed already. */
  public void run(Wave wave, int position, @Nullable OperationList listed) throws Exception {
    Bundle bundle = wave.bundle(position);
    Object event = bundle.event(wave.index(position));
    long timestamp = bundle.timestamp(wave.index(position));
    activity.enter(bundle.input());
    try {
      if (wave.hasLateEvents() && event instanceof LateEvent late) {
        run(wave, position, inputs[bundle.input()], listed, late.event(), late.timestamp(), true);
      } else {
        run(wave, position, inputs[bundle.input()], listed, event, timestamp, false);
      }
    } finally {
      activity.exit();
    }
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
    activity.enter(input);
    try {
      // The plan may change its event, which the turn needs unchanged if it plans again.
      Object event =
          inputs[input].eventCopier.apply(held instanceof LateEvent late ? late.event() : held);
      return SplitTransaction.of(
          inputs[input].list(event, catalog),
          new RowAccess(catalog, caches, writes, wave, position));
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      return null; // Its turn meets the same fault, at the right point among its conditions.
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
    BoundTable table =
        access == SplitTransaction.NONE ? null : catalog.get(wave.tableOf(position, access));
    activity.enter(wave.bundle(position).input());
    try {
      if (!split.guess(vertex, catalog, table, version)) {
        return false;
      }
      Object published = split.publishes(vertex) ? split.operationOf(vertex).left() : null;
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
            caches[table].value(wave.slot(access)),
            wave.bundle(position).timestamp(wave.index(position)));
  }

  /** Returns the record for an event that does not run. */
  public Object outputOf(Refusal refusal) throws Exception {
    Outcome<Object, Object> outcome = refusal.outcome();
    Steps steps = inputs[refusal.input()];
    activity.enter(refusal.input());
    try {
      return steps.postProcess(outcome);
    } catch (Exception e) {
      return steps.postProcessFailure(
          Failures.outcomeOf(definition, steps.input, outcome.event(), outcome.timestamp(), e));
    } finally {
      activity.exit();
    }
  }

  /** Returns the records for a follow-up whose pre-process has thrown. */
  public List<Effects.Output> outputsOf(Effects.Scheduled followUp, Exception exception)
      throws Exception {
    return requireNonNull(flowRunner).fail(followUp, exception);
  }

  @Override
  public void close() throws Exception {
    openSteps.close();
  }

  private void run(
      Wave wave,
      int position,
      Steps steps,
      @Nullable OperationList listed,
      Object event,
      long timestamp,
      boolean late)
      throws Exception {
    if (flowRunner != null) {
      flowRunner.run(wave, position, event, timestamp, late);
      return;
    }
    RowAccess tx = new RowAccess(catalog, caches, writes, wave, position);
    ReceiptAccess receipt =
        steps.receipts == null
            ? null
            : ReceiptAccess.of(steps.receipts, catalog, caches, wave, position);
    Outcome<Object, Object> outcome;
    Object output;
    try {
      outcome = receipt == null ? null : receipt.outcomeOfRetry(event, timestamp);
      if (outcome == null) {
        event = listed == null ? event : listed.event;
        outcome = decide(steps, listed, event, timestamp, tx);
      }
      output = steps.postProcess(ReceiptAccess.conclude(outcome, receipt, late));
      if (outcome.isCommitted() && catalog.isPlain()) {
        tx.commit();
      } else if (outcome.isCommitted()) {
        wave.setChanges(position, Commits.commit(catalog, caches, writes, wave, position));
      }
    } catch (Exception e) {
      outcome = Failures.outcomeOf(definition, steps.input, event, timestamp, e);
      output = steps.postProcessFailure(ReceiptAccess.conclude(outcome, receipt, late));
    }
    wave.setOutput(position, outcome.status(), output);
  }

  private static Outcome<Object, Object> decide(
      Steps steps, @Nullable OperationList listed, Object event, long timestamp, RowAccess tx)
      throws Exception {
    Object result = null;
    try {
      result = steps.access(event, listed, tx);
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      tx.fail(e);
    }
    tx.close();
    Exception failure = tx.failure();
    if (failure != null) {
      throw failure;
    }
    String rejection = tx.rejection();
    return rejection == null
        ? Outcome.committed(event, timestamp, result)
        : Outcome.rejected(event, timestamp, rejection);
  }
}
