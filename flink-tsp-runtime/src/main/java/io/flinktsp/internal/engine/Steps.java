package io.flinktsp.internal.engine;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.PostProcess;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.StateAccess;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Immutability;
import io.flinktsp.internal.definition.Receipts;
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

  Steps(Definition definition, int input) {
    TransactionFunction<?, ?> function = definition.functions().get(input);
    this.input = input;
    name = function.name();
    StateAccess<?, ?> access = function.stateAccess();
    procedure = access instanceof Procedure ? (Procedure<Object, Object>) access : null;
    plan = access instanceof OperationPlan ? (OperationPlan<Object, Object>) access : null;
    receipts = Receipts.of(definition, input);
    postProcesses = function.postProcesses().toArray(new PostProcess<?, ?>[0]);
  }

  /** Runs the state access, or the list of operations if the plan has made that already. */
  @Nullable Object access(Object event, @Nullable OperationList listed, RowAccess tx)
      throws Exception {
    if (procedure != null) {
      return procedure.run(event, tx);
    }
    return (listed != null ? listed : OperationList.of(requireNonNull(plan), event)).run(tx);
  }

  /** The same, in an operator whose {@link Flows} are not plain. */
  @Nullable Object access(Object event, FlowAccess tx, RowAccess rows) throws Exception {
    if (procedure != null) {
      return procedure.run(event, tx);
    }
    OperationList list = OperationList.of(requireNonNull(plan), event);
    list.view = tx;
    return list.run(rows);
  }

  /**
   * Tells whether the operations may run on other threads than the plan did. Their functions see
   * this thread's copy of the plan, whose fields need no locks, so it must have none that change.
   */
  boolean canSplit() {
    return plan != null && Immutability.isCertain(plan);
  }

  Object postProcess(Outcome<Object, Object> outcome) throws Exception {
    Object record = outcome;
    for (PostProcess<?, ?> step : postProcesses) {
      record =
          requireNonNull(
              ((PostProcess<Object, Object>) step).apply(record), "Post-process returned null");
    }
    return record;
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
