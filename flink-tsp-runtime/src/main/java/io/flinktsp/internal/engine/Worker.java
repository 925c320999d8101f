package io.flinktsp.internal.engine;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.PostProcess;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Step;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.Refusal;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.definition.OpenSteps;
import io.flinktsp.internal.row.Catalog;
import io.flinktsp.internal.row.RowCache;

/** Runs one transaction at a time, with its own copy of the user's functions and serializers. */
public final class Worker implements AutoCloseable {
  private final Definition definition;
  private final Catalog catalog;
  private final RowCache[] caches;
  private final Steps[] inputs;
  private final OpenSteps openSteps = new OpenSteps();

  /** The definition and the catalog are for this worker alone, and the caches are the shard's. */
  public Worker(Definition definition, Catalog catalog, RowCache[] caches) {
    this.definition = definition;
    this.catalog = catalog;
    this.caches = caches;
    inputs = definition.functions().stream().map(Steps::new).toArray(Steps[]::new);
  }

  public void open() throws Exception {
    for (TransactionFunction<?, ?> function : definition.functions()) {
      openSteps.open(function.stateAccess());
      for (Step step : function.postProcesses()) {
        openSteps.open(step);
      }
    }
  }

  /** Runs a transaction whose predecessors on its rows have all run, and sets its output. */
  public void run(Wave wave, int position) throws Exception {
    Bundle bundle = wave.bundle(position);
    Object event = bundle.event(wave.index(position));
    Steps steps = inputs[bundle.input()];
    RowAccess tx = new RowAccess(catalog, caches, wave, position);
    Object output;
    try {
      Outcome<Object, Object> outcome = decide(steps.procedure, event, tx);
      output = steps.postProcess(outcome);
      if (outcome.isCommitted()) {
        tx.commit();
      }
    } catch (Exception e) {
      output = outputOfFailure(bundle.input(), event, tx.timestamp(), e);
    }
    wave.setOutput(position, output);
  }

  /** Returns the record for an event that does not run. */
  public Object outputOf(Refusal refusal) throws Exception {
    Outcome<Object, Object> outcome = refusal.outcome();
    try {
      return inputs[refusal.input()].postProcess(outcome);
    } catch (Exception e) {
      return outputOfFailure(refusal.input(), outcome.event(), outcome.timestamp(), e);
    }
  }

  @Override
  public void close() throws Exception {
    openSteps.close();
  }

  private static Outcome<Object, Object> decide(
      Procedure<Object, Object> procedure, Object event, RowAccess tx) throws Exception {
    Object result = null;
    try {
      result = procedure.run(event, tx);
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
        ? Outcome.committed(event, tx.timestamp(), result)
        : Outcome.rejected(event, tx.timestamp(), rejection);
  }

  private Object outputOfFailure(int input, Object event, long timestamp, Exception exception)
      throws Exception {
    Outcome<Object, Object> failed =
        Failures.outcomeOf(definition, input, event, timestamp, exception);
    try {
      return inputs[input].postProcess(failed);
    } catch (Exception e) {
      IllegalStateException fatal =
          new IllegalStateException(
              ("The post-process step of function '%s' threw on the failed outcome with timestamp"
                      + " %d. It must make a record of every status.")
                  .formatted(definition.functions().get(input).name(), timestamp),
              e);
      fatal.addSuppressed(exception);
      throw fatal;
    }
  }

  /** The last two steps of a function, with the types that the public API has checked erased. */
  @SuppressWarnings("unchecked")
  private static final class Steps {
    final Procedure<Object, Object> procedure;
    final PostProcess<?, ?>[] postProcesses;

    Steps(TransactionFunction<?, ?> function) {
      procedure =
          function.stateAccess() instanceof OperationPlan<?, ?> plan
              ? OperationList.asProcedure((OperationPlan<Object, Object>) plan)
              : (Procedure<Object, Object>) function.stateAccess();
      postProcesses = function.postProcesses().toArray(new PostProcess<?, ?>[0]);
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
  }
}
