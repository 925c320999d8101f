package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.PostProcess;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.StateAccess;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Receipts;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.ValueSizes;
import io.flinktsp.internal.value.Immutability;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The last two steps of a function, with the types that the public API has checked erased. */
@SuppressWarnings("unchecked")
final class Steps {
  final int input;

  // One of these two is null.
  private final @Nullable Procedure<Object, Object> procedure;
  final @Nullable OperationPlan<Object, Object> plan;

  final @Nullable Receipts receipts;
  private final String name;
  private final PostProcess<?, ?>[] postProcesses;

  // These are null where there is nothing mutable to copy.
  private final @Nullable UnaryOperator<Object> resultCopier;
  private final @Nullable UnaryOperator<Object> recordCopier;

  final UnaryOperator<Object> eventCopier;
  final ValueSizes eventSizes;

  Steps(Definition definition, Serializers serializers, int input) {
    TransactionFunction<?, ?> function = definition.functions().get(input);
    this.input = input;
    name = function.name();
    StateAccess<?, ?> access = function.stateAccess();
    procedure = access instanceof Procedure ? (Procedure<Object, Object>) access : null;
    plan = access instanceof OperationPlan ? (OperationPlan<Object, Object>) access : null;
    receipts = Receipts.of(definition, input);
    postProcesses = function.postProcesses().toArray(new PostProcess<?, ?>[0]);
    resultCopier = serializers.resultCopier(input);
    recordCopier = serializers.recordCopier(input);
    eventCopier = serializers.eventCopier(input);
    eventSizes = serializers.eventSizes(input);
  }

  /** Runs the state access, or the list of operations if the plan has made that already. */
  @Nullable Object access(Object event, @Nullable OperationList listed, ActiveTransaction tx)
      throws Exception {
    if (procedure != null) {
      return procedure.run(event, tx);
    }
    return (listed != null ? listed : list(event, tx.set().catalog)).run(tx);
  }

  OperationList list(Object event, Catalog catalog) throws Exception {
    return OperationList.of(requireNonNull(plan), event, catalog);
  }

  /** Returns a result that stays as it is while more functions run before its post-process. */
  @Nullable Object keep(@Nullable Object result) {
    return resultCopier != null && result != null ? resultCopier.apply(result) : result;
  }

  /**
   * Tells whether the operations may run on other threads than the plan did. Their functions see
   * this thread's copy of the plan, whose fields need no locks, so it must have none that change.
   */
  boolean canSplit() {
    return plan != null && new Immutability(Table.class).isCertain(plan);
  }

  /** Returns a record that shares nothing with the objects that the steps may use again. */
  Object postProcess(Outcome<Object, Object> outcome) throws Exception {
    Object record = outcome;
    for (PostProcess<?, ?> step : postProcesses) {
      record =
          requireNonNull(
              ((PostProcess<Object, Object>) step).apply(record), "Post-process returned null");
    }
    return recordCopier == null ? record : recordCopier.apply(record);
  }

  /** The last chance of a record: an exception here fails the job. */
  Object postProcessFailure(Outcome<Object, Object> failed) {
    try {
      return postProcess(failed);
    } catch (Exception e) {
      IllegalStateException fatal =
          new IllegalStateException(
              ("The post-process step of function '%s' threw on the failed outcome with timestamp"
                      + " %d. It must make a record of every status.")
                  .formatted(name, failed.timestamp()),
              e);
      fatal.addSuppressed(failed.exception());
      throw fatal;
    }
  }
}
