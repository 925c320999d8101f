package io.flinktsp.api;

/**
 * The third step: turns an outcome of any status into the record that the job wants.
 *
 * <p>It runs just before the commit. If it throws, the transaction is rolled back and the step is
 * called once more, with the failed outcome. If it throws on that too, the job fails.
 *
 * @param <T> the type of the outcomes
 * @param <OUT> the type of the records
 */
@FunctionalInterface
public interface PostProcess<T, OUT> extends Step {
  /** Returns the record for an outcome: never null. It is copied, so it may be a reused object. */
  OUT apply(T outcome) throws Exception;
}
