package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.LogScope;
import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.ExpiryEvent;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Receipts;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.internal.store.RowChange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs all that belongs to one place in the order: the event or batch with the steps nested in it,
 * and then the transactions that it triggers. All use the keys that the place has declared, so
 * chains and loans see a single transaction.
 *
 * <p>The <i>roots</i> of a transaction are the calls that have an outcome however it ends: its
 * event, the members of its batch, or the event for its expired row.
 */
final class Interpreter {
  private final Definition definition;
  private final AccessSet set;
  private final RowAccess rows;
  private final boolean logsAll;
  private final OutputSizes sizes;

  /** The bytes of output that no wave has counted yet. */
  private long uncounted;

  Interpreter(Definition definition, AccessSet set, RowAccess rows, OutputSizes sizes) {
    this.sizes = sizes;
    this.definition = definition;
    this.set = set;
    this.rows = rows;
    logsAll = definition.observers().log() == LogScope.ALL;
  }

  /** Runs a place, whose operations may have been listed already, and sets its output. */
  void run(Wave wave, int position, Call first, @Nullable OperationList listed) throws Exception {
    boolean declaresNothing = first.routine.declaresNothing;
    set.setPartitionTable(first.routine.partitionTable);
    set.open(wave, position, declaresNothing);
    if (first.routine.expiringTable != Flows.NONE && !expiresNow(first)) {
      wave.setOutput(position, Outcome.Status.COMMITTED, new Effects());
      return;
    }
    Effects effects = transact(first, listed, null);
    if (effects == null) {
      wave.setOutput(position, requireNonNull(first.status), requireNonNull(first.record));
      hold(wave, sizes.ofRecord(first.routine.steps.input, first.record));
      return;
    }
    for (Call next = effects.triggered.poll(); next != null; next = effects.triggered.poll()) {
      set.open(wave, position, declaresNothing);
      transact(next, null, effects);
    }
    wave.setOutput(position, effects.runs().get(0).status(), effects);
    hold(wave, sizes.of(effects));
  }

  /** Counts something that the wave holds from now on. */
  void hold(Wave wave, long bytes) {
    if (bytes > 0) {
      uncounted = wave.held().offer(uncounted + bytes);
    }
  }

  /** Returns the records for a call whose pre-process has thrown. */
  List<Effects.Output> fail(Call call, Exception exception) throws Exception {
    Call roots = rootsOf(call);
    failAll(roots, exception);
    List<Effects.Output> outputs = new ArrayList<>();
    addOutputs(roots, outputs);
    return outputs;
  }

  /**
   * Runs one transaction, and adds what it has done to the effects. Returns null instead of new
   * ones if the call's own record is all that there is to say.
   */
  private @Nullable Effects transact(
      Call call, @Nullable OperationList listed, @Nullable Effects earlier) throws Exception {
    // The command log writes a triggered event after its function, which may change it, has run.
    Object event =
        logsAll && earlier != null ? call.routine.steps.eventCopier.apply(call.event) : call.event;
    ActiveTransaction tx = new ActiveTransaction(set, rows);
    Call roots = rootsOf(call);
    Call nested = null;
    List<RowChange> changes = List.of();
    Outcome.Status status;
    try {
      Call ran = access(call, roots, listed, tx);
      List<RowChange> inPartitions = tx.finish();
      String rejection = set.decision.conclude();
      if (call.routine.collector == null && !call.routine.isCloser()) {
        concludeAll(roots, rejection);
      }
      if (rejection == null) {
        concludeAll(ran, null);
        changes = tx.commit(inPartitions);
        nested = ran;
      }
      status = rejection == null ? Outcome.Status.COMMITTED : Outcome.Status.REJECTED;
    } catch (Exception e) {
      failAll(roots, e);
      status = Outcome.Status.FAILED;
    }
    Sequels sequels = status == Outcome.Status.COMMITTED ? tx.sequels() : null;
    if (earlier == null && call.record != null && sequels == null && changes.isEmpty()) {
      return null;
    }
    Effects effects = earlier != null ? earlier : new Effects();
    boolean hasOneOutcome = roots.next == null && nested == null && roots.status != null;
    addOutputs(roots, effects.outputs());
    addOutputs(nested, effects.outputs());
    effects.add(
        new Effects.Run(
            call.routine.steps.input,
            event,
            hasOneOutcome ? requireNonNull(roots.status) : status,
            changes),
        sequels);
    return effects;
  }

  /**
   * Runs the state access of the roots and of all that they nest, and returns the first of those.
   */
  private @Nullable Call access(
      Call call, Call roots, @Nullable OperationList listed, ActiveTransaction tx)
      throws InterruptedException {
    Routine collector = call.routine.collector;
    if (collector != null) {
      Outcome<Object, Object> member = Outcome.committed(call.event, call.timestamp, null);
      tx.run(collector, call.late ? member.markedLate() : member, null);
      return null;
    }
    if (call.routine.expiringTable != Flows.NONE) {
      tx.expire(
          call.routine, set.catalog.get(call.routine.expiringTable).table(), expiringKeyOf(call));
    }
    Receipts receipts = roots.routine.steps.receipts;
    if (receipts != null) {
      ReceiptAccess.attach(receipts, roots, set, roots != call);
    }
    for (Call root = roots; root != null && set.decision.isOpen(); root = root.next) {
      if (root.runs()) {
        if (listed != null) {
          root.event = listed.event;
        }
        Object result = tx.run(root.routine, root.event, listed);
        root.result =
            roots.next == null && tx.sequels() == null ? result : root.routine.steps.keep(result);
      }
    }
    Sequels sequels = tx.sequels();
    return sequels == null ? null : runNested(sequels.nested, tx);
  }

  private @Nullable Call runNested(Agenda agenda, ActiveTransaction tx)
      throws InterruptedException {
    Call first = agenda.poll();
    for (Call step = first; step != null && set.decision.isOpen(); step = step.next) {
      step.result = step.routine.steps.keep(tx.run(step.routine, step.event, null));
      step.next = agenda.poll();
    }
    return first;
  }

  /**
   * A row may have been written since its expiry left the queue. It is the first member, or in
   * that.
   */
  private boolean expiresNow(Call call) {
    BoundTable table = set.catalog.get(call.routine.expiringTable);
    Object held = new PartitionAccess(set).committedRow(0, table.encode(expiringKeyOf(call)));
    return held instanceof Expiring row && row.deadline() == call.timestamp;
  }

  private Object expiringKeyOf(Call call) {
    return ((ExpiryEvent) call.event).keyIn(set.catalog, call.routine.expiringTable);
  }

  private static Call rootsOf(Call call) {
    Routine members = call.routine.members;
    if (members == null) {
      return call;
    }
    if (call.event instanceof ExpiryEvent expiry) {
      return new Call(members, expiry.event(), call.timestamp, false);
    }
    List<?> batch = (List<?>) call.event;
    Call first = null;
    for (int index = batch.size() - 1; index >= 0; index--) {
      Outcome<?, ?> member = (Outcome<?, ?>) batch.get(index);
      Call root = new Call(members, member.event(), member.timestamp(), member.isLate());
      root.next = first;
      first = root;
    }
    return requireNonNull(first);
  }

  private static void concludeAll(@Nullable Call first, @Nullable String rejection)
      throws Exception {
    for (Call call = first; call != null; call = call.next) {
      call.conclude(rejection);
    }
  }

  private void failAll(Call roots, Exception exception) throws Exception {
    for (Call root = roots; root != null; root = root.next) {
      Outcome<Object, Object> failed =
          Failures.outcomeOf(
              definition, root.routine.steps.input, root.event, root.timestamp, exception);
      if (root.routine.isCloser()) {
        throw new IllegalStateException(
            "A batch could not be closed, so its events would be lost", exception);
      }
      root.fail(failed);
    }
  }

  private static void addOutputs(@Nullable Call first, List<Effects.Output> outputs) {
    for (Call call = first; call != null; call = call.next) {
      if (call.record != null) {
        outputs.add(call.output());
      }
    }
  }
}
