package io.flinktsp.api;

/**
 * The second step, in one of its two styles.
 *
 * @param <IN> the type of the events
 * @param <R> the type of a committed transaction's result
 */
public sealed interface StateAccess<IN, R> extends Step permits Procedure, OperationPlan {}
