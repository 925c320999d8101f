package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.LogScope;
import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Receipts;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Runs all that belongs to one place in the order, for a worker whose {@link Flows} are not plain:
 * the event or batch with the steps nested in it, and then the transactions that it triggers. All
 * use the rows that the place has declared, so chains and loans see a single transaction.
 */
final class FlowRunner {
  private final Definition definition;
  private final Catalog catalog;
  private final TableStore[] caches;
  private final Stage[] stages;

  private final Writes writes = new Writes();
  private final Queue<Call> triggered = new PriorityQueue<>();

  private int calls;

  FlowRunner(Definition definition, Catalog catalog, TableStore[] caches, Stage[] stages) {
    this.definition = definition;
    this.catalog = catalog;
    this.caches = caches;
    this.stages = stages;
  }

  void run(Wave wave, int position, Object event, long timestamp, boolean late) throws Exception {
    Effects trail = new Effects();
    calls = 0;
    transact(
        new Call(stages[wave.bundle(position).input()], event, timestamp, late, calls++),
        wave,
        position,
        trail);
    while (!triggered.isEmpty()) {
      transact(triggered.remove(), wave, position, trail);
    }
    wave.setOutput(position, trail.runs().get(0).status(), trail);
  }

  /** Returns the records for a follow-up whose pre-process has thrown. */
  List<Effects.Output> fail(Effects.Scheduled followUp, Exception exception) throws Exception {
    return fail(
        rootsOf(
            new Call(
                stages[followUp.function()], followUp.event(), followUp.timestamp(), false, 0)),
        exception);
  }

  private void transact(Call call, Wave wave, int position, Effects trail) throws Exception {
    RowAccess rows = new RowAccess(catalog, caches, writes, wave, position);
    FlowAccess tx = new FlowAccess(catalog, rows, () -> calls++);
    Stage collector = call.stage.collector;
    List<Call> roots = rootsOf(call);
    Object loggedEvent =
        isLoggedAfterwards(call) ? call.stage.steps.eventCopier.apply(call.event) : call.event;
    List<Effects.Output> outputs = trail.outputs();
    int earlier = outputs.size();
    List<RowChange> changes = List.of();
    Outcome.Status status;
    try {
      List<Call> nested = new ArrayList<>(2);
      if (collector != null) {
        Outcome<Object, Object> member = Outcome.committed(call.event, call.timestamp, null);
        tx.run(collector, call.late ? member.markedLate() : member);
      } else {
        admit(roots, rows, tx);
        runAgenda(roots, rows, tx, nested);
      }
      List<RowChange> wholeChanges = tx.close();
      Exception failure = rows.failure();
      if (failure != null) {
        throw failure;
      }
      String rejection = rows.rejection();
      if (collector == null && !call.stage.isCloser()) {
        for (Call root : roots) {
          outputs.add(conclude(root, rejection));
        }
        for (int step = 0; rejection == null && step < nested.size(); step++) {
          outputs.add(conclude(nested.get(step), null));
        }
      }
      status =
          outputs.size() == earlier + 1
              ? outputs.get(earlier).status()
              : rejection == null ? Outcome.Status.COMMITTED : Outcome.Status.REJECTED;
      if (rejection == null) {
        changes = Commits.commit(catalog, caches, writes, wave, position);
        addAll(changes, wholeChanges);
        addAll(triggered, tx.triggered);
        addAll(trail.scheduled(), tx.scheduled);
      }
    } catch (Exception e) {
      outputs.subList(earlier, outputs.size()).clear();
      outputs.addAll(fail(roots, e));
      status = Outcome.Status.FAILED;
    }
    trail.runs().add(new Effects.Run(call.stage.steps.input, loggedEvent, status, changes));
  }

  /** The command log writes a triggered event after its function, which may change it, has run. */
  private boolean isLoggedAfterwards(Call call) {
    return definition.observers().log() == LogScope.ALL && call.stage.rank > 0;
  }

  /** Most lists are empty, and {@link Collection#addAll} would allocate even then. */
  private static <T> void addAll(Collection<T> to, List<T> more) {
    if (!more.isEmpty()) {
      to.addAll(more);
    }
  }

  /** Returns the calls that have an outcome however the transaction ends. */
  private List<Call> rootsOf(Call call) {
    Stage stage = call.stage.members;
    if (stage == null) {
      return List.of(call);
    }
    List<Call> members = new ArrayList<>();
    for (Object held : (List<?>) call.event) {
      Outcome<?, ?> member = (Outcome<?, ?>) held;
      members.add(new Call(stage, member.event(), member.timestamp(), member.isLate(), calls++));
    }
    return members;
  }

  /** Puts the roots that are no retries on the agenda. A conflict of ids rejects them all. */
  private void admit(List<Call> roots, RowAccess rows, FlowAccess tx) {
    Receipts receipts = roots.get(0).stage.steps.receipts;
    if (receipts == null) {
      tx.agenda.addAll(roots);
      return;
    }
    int table = receipts.table();
    Map<String, Call> firsts = new HashMap<>();
    for (Call root : roots) {
      String id = receipts.idOf(root.event);
      Integer slot = id == null ? null : rows.slotIfDeclared(table, RowKey.withBody(id));
      Call first = id == null ? null : firsts.putIfAbsent(id, root);
      boolean conflict = false;
      if (slot != null) {
        root.receipt =
            new ReceiptAccess(receipts, catalog.get(table), caches[table], slot, rows.timestamp());
        root.repeats = first != null;
        root.retry = root.repeats ? null : root.receipt.outcomeOfRetry(root.event, root.timestamp);
        conflict =
            first != null
                ? !receipts.fingerprintOf(first.event).equals(receipts.fingerprintOf(root.event))
                : root.retry != null && root.retry.status() == Outcome.Status.REJECTED;
      }
      if (conflict) {
        rows.abort(Outcome.CONFLICT);
      } else if (root.retry == null && !root.repeats) {
        tx.agenda.add(root);
      }
    }
  }

  private static void runAgenda(List<Call> roots, RowAccess rows, FlowAccess tx, List<Call> nested)
      throws InterruptedException {
    while (!tx.agenda.isEmpty() && rows.isUndecided()) {
      Call next = tx.agenda.remove();
      Object result = tx.run(next.stage, next.event);
      if (next.stage != roots.get(0).stage) {
        nested.add(next);
      }
      boolean alone = roots.size() == 1 && nested.isEmpty() && tx.agenda.isEmpty();
      next.result = alone ? result : next.stage.steps.keep(result);
    }
  }

  private static Effects.Output conclude(Call call, @Nullable String rejection) throws Exception {
    Outcome<Object, Object> outcome = retryOf(call);
    if (outcome == null) {
      outcome =
          rejection == null
              ? Outcome.committed(call.event, call.timestamp, call.result)
              : Outcome.rejected(call.event, call.timestamp, rejection);
    }
    Steps steps = call.stage.steps;
    return new Effects.Output(
        steps.input,
        outcome.status(),
        steps.postProcess(ReceiptAccess.conclude(outcome, call.receipt, call.late)));
  }

  private List<Effects.Output> fail(List<Call> roots, Exception exception) throws Exception {
    List<Effects.Output> outputs = new ArrayList<>();
    for (Call root : roots) {
      Steps steps = root.stage.steps;
      Outcome<Object, Object> outcome =
          Failures.outcomeOf(definition, steps.input, root.event, root.timestamp, exception);
      if (root.stage.isCloser()) {
        throw new IllegalStateException(
            "A batch could not be closed, so its events would be lost", exception);
      }
      Effects.Output duplicate = duplicateOf(root);
      outputs.add(
          duplicate != null
              ? duplicate
              : new Effects.Output(
                  steps.input,
                  outcome.status(),
                  steps.postProcessFailure(
                      ReceiptAccess.conclude(outcome, root.receipt, root.late))));
    }
    return outputs;
  }

  /** A retry in a batch that fails must still report its first outcome, which may be a commit. */
  private static Effects.@Nullable Output duplicateOf(Call call) {
    Outcome<Object, Object> retry = retryOf(call);
    if (retry == null || retry.status() != Outcome.Status.DUPLICATE) {
      return null;
    }
    try {
      return conclude(call, null);
    } catch (Exception e) {
      // Its own post-process throws, so it fails like the rest.
      return null;
    }
  }

  private static @Nullable Outcome<Object, Object> retryOf(Call call) {
    return call.repeats
        ? requireNonNull(call.receipt).outcomeOfRetry(call.event, call.timestamp)
        : call.retry;
  }
}
