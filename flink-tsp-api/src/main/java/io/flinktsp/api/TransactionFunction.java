package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import javax.annotation.CheckReturnValue;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * What to do with each event of one input, in three steps: {@link PreProcess pre-process}, {@link
 * StateAccess state access} and, optionally, {@link PostProcess post-process}. Immutable.
 *
 * <pre>{@code
 * var deposit =
 *     TransactionFunction.named("deposit", Deposit.class)
 *         .preProcess((d, keys) -> keys.write(accounts, d.account()))
 *         .procedure((d, tx) ->
 *             tx.put(accounts, d.account(), tx.get(accounts, d.account()) + d.amount()));
 * }</pre>
 *
 * @param <IN> the type of the events
 * @param <OUT> the type of the records emitted: an {@link Outcome}, unless it is post-processed
 */
public final class TransactionFunction<IN, OUT> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Declared<IN> declared;
  private final StateAccess<IN, ?> stateAccess;
  private final TypeInformation<?> resultType;
  private final List<PostProcess<?, ?>> postProcesses;
  private final TypeInformation<OUT> outputType;

  private TransactionFunction(
      Declared<IN> declared,
      StateAccess<IN, ?> stateAccess,
      TypeInformation<?> resultType,
      List<PostProcess<?, ?>> postProcesses,
      TypeInformation<OUT> outputType) {
    this.declared = declared;
    this.stateAccess = stateAccess;
    this.resultType = resultType;
    this.postProcesses = postProcesses;
    this.outputType = outputType;
  }

  /** Starts a function. Its name identifies its input in savepoints, so keep it stable. */
  public static <IN> Named<IN> named(String name, TypeInformation<IN> eventType) {
    return new Named<>(Names.check("function", name), requireNonNull(eventType, "eventType"));
  }

  /** Starts a function whose event class has no type parameters. */
  public static <IN> Named<IN> named(String name, Class<IN> eventClass) {
    return named(name, TypeInformation.of(eventClass));
  }

  /** Returns a function that emits what {@code step} makes of this one's records. */
  @CheckReturnValue
  public <T> TransactionFunction<IN, T> postProcess(
      TypeInformation<T> type, PostProcess<OUT, T> step) {
    return new TransactionFunction<>(
        declared,
        stateAccess,
        resultType,
        Lists.with(postProcesses, requireNonNull(step, "step")),
        requireNonNull(type, "type"));
  }

  /** The same, for a class that has no type parameters. */
  @PublicEvolving
  @CheckReturnValue
  public <T> TransactionFunction<IN, T> postProcess(Class<T> type, PostProcess<OUT, T> step) {
    return postProcess(TypeInformation.of(type), step);
  }

  /** Returns the name of the function and its input. */
  public String name() {
    return declared.name;
  }

  /** Returns the type of the events. */
  public TypeInformation<IN> eventType() {
    return declared.eventType;
  }

  /** Returns the type of the records emitted. */
  public TypeInformation<OUT> outputType() {
    return outputType;
  }

  /** Returns the type of a committed transaction's result. */
  public TypeInformation<?> resultType() {
    return resultType;
  }

  /** Returns how the function tells retries, if it does. */
  @Internal
  public Optional<Idempotency<IN>> idempotency() {
    return Optional.ofNullable(declared.idempotency);
  }

  /** Returns which events commit together, if any do. */
  @Internal
  public Optional<Batching<IN>> batching() {
    return Optional.ofNullable(declared.batching);
  }

  /** Returns the function's place in a dataflow. */
  @Internal
  public Links links() {
    return declared.links;
  }

  /** Returns the first step. */
  @Internal
  public PreProcess<IN> preProcess() {
    return declared.preProcess;
  }

  /** Tells whether the function finds its keys as it runs. */
  @Internal
  public boolean declaresNothing() {
    return declared.preProcess instanceof NoKeys;
  }

  /** Returns the second step. */
  @Internal
  public StateAccess<IN, ?> stateAccess() {
    return stateAccess;
  }

  /** Returns the parts of the third step, in the order in which they apply. */
  @Internal
  public List<PostProcess<?, ?>> postProcesses() {
    return postProcesses;
  }

  @Override
  public String toString() {
    return name();
  }

  /**
   * A function that has only its name so far. Unless it is given a {@link #preProcess} step it
   * declares nothing: it may use any row and range of the operator's tables, and no other
   * transaction runs beside it. With several shards it is slow.
   *
   * @param <IN> the type of the events
   */
  public static final class Named<IN> extends Declared<IN> {
    private static final long serialVersionUID = 1L;

    private Named(String name, TypeInformation<IN> eventType) {
      super(name, eventType, new NoKeys<>(event -> 0), null, null, Links.none(false));
    }

    /** Sets the step that filters events and declares their keys. */
    @CheckReturnValue
    public Declared<IN> preProcess(PreProcess<IN> step) {
      return super.with(requireNonNull(step, "step"), Links.none(false));
    }

    /** Gives a function that declares nothing its {@linkplain Keys#orderBy order key}. */
    @PublicEvolving
    @CheckReturnValue
    public Declared<IN> orderBy(OrderKey<IN> orderKey) {
      return super.with(new NoKeys<>(requireNonNull(orderKey, "orderKey")), Links.none(false));
    }

    /**
     * Makes the function one that others {@linkplain Declared#triggers trigger} or {@linkplain
     * Declared#nests nest}. It declares nothing, and may use the rows that the first function of
     * its dataflow may use.
     */
    @CheckReturnValue
    public Declared<IN> interior() {
      return super.with((event, keys) -> {}, Links.none(true));
    }
  }

  /**
   * Picks an event's order key.
   *
   * @param <IN> the type of the events
   */
  @PublicEvolving
  @FunctionalInterface
  public interface OrderKey<IN> extends Serializable {
    /** Returns the order key. An exception makes the outcome failed. */
    long of(IN event) throws Exception;
  }

  /** The first step of a function that declares nothing. */
  private record NoKeys<IN>(OrderKey<IN> orderKey) implements PreProcess<IN> {
    @Override
    public void declare(IN event, Keys keys) throws Exception {
      keys.orderBy(orderKey.of(event));
    }
  }

  /**
   * A function that still lacks its state access.
   *
   * @param <IN> the type of the events
   */
  public static sealed class Declared<IN> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final TypeInformation<IN> eventType;
    private final PreProcess<IN> preProcess;
    private final @Nullable Idempotency<IN> idempotency;
    private final @Nullable Batching<IN> batching;
    private final Links links;

    private Declared(
        String name,
        TypeInformation<IN> eventType,
        PreProcess<IN> preProcess,
        @Nullable Idempotency<IN> idempotency,
        @Nullable Batching<IN> batching,
        Links links) {
      if (links.interior() && (idempotency != null || batching != null)) {
        throw new IllegalArgumentException(
            "Function '" + name + "' is interior, so it can be neither idempotent nor batched");
      }
      this.name = name;
      this.eventType = eventType;
      this.preProcess = preProcess;
      this.idempotency = idempotency;
      this.batching = batching;
      this.links = links;
    }

    /**
     * Makes retries safe.
     *
     * <p>The first transaction with an id, in the serial order, runs. Its outcome is kept whether
     * it committed, was rejected or failed. Until the retention has passed, in event time, a later
     * event with that id does not run: with the same payload it is a {@link
     * Outcome.Status#DUPLICATE duplicate} that carries the first outcome, and with another it is
     * rejected as a {@link Outcome#CONFLICT}. Each function has its own ids.
     *
     * @param id gives an event's id, or null if it has none and always runs
     * @param payload gives whatever a true retry has the same, such as accounts and amount but not
     *     the time. Only a hash of it is stored.
     * @param retention how long after its timestamp an outcome is kept, at least a millisecond
     */
    @CheckReturnValue
    public Declared<IN> idempotent(
        TextSelector<IN> id, TextSelector<IN> payload, Duration retention) {
      return new Declared<>(
          name, eventType, preProcess, Idempotency.of(id, payload, retention), batching, links);
    }

    /** Makes groups of events commit or abort together. See {@link Batching}. */
    @CheckReturnValue
    public Declared<IN> batched(Batching<IN> grouping) {
      return new Declared<>(
          name, eventType, preProcess, idempotency, requireNonNull(grouping, "grouping"), links);
    }

    /**
     * Lets this function {@linkplain Transaction#emit emit} events to an {@linkplain Named#interior
     * interior} one. If the transaction commits, each then runs as a transaction of its own, before
     * any later event or follow-up.
     */
    @CheckReturnValue
    public Declared<IN> triggers(TransactionFunction<?, ?> next) {
      return linked(links.triggering(next));
    }

    /**
     * Lets this function {@linkplain Transaction#emit emit} events to an {@linkplain Named#interior
     * interior} one that is part of its transaction, which commits only if all of them do.
     * Otherwise only this function has an outcome.
     */
    @CheckReturnValue
    public Declared<IN> nests(TransactionFunction<?, ?> step) {
      return linked(links.nesting(step));
    }

    /**
     * Lets this function {@linkplain Transaction#schedule schedule} another, and cancel its timers.
     *
     * @param leastDelay the shortest delay that it will give, which may be zero. Only transactions
     *     within that span can run side by side, so give the true bound.
     */
    @CheckReturnValue
    public Declared<IN> schedules(TransactionFunction<?, ?> followUp, Duration leastDelay) {
      return linked(links.scheduling(followUp, leastDelay));
    }

    /**
     * Lets this function {@linkplain Transaction#cancel cancel} the timers of one that it does not
     * schedule.
     */
    @PublicEvolving
    @CheckReturnValue
    public Declared<IN> cancels(TransactionFunction<?, ?> followUp) {
      return schedules(followUp, ChronoUnit.FOREVER.getDuration());
    }

    /**
     * Lets this function {@linkplain Transaction#schedule schedule} {@linkplain Transaction#self
     * itself}. So that a drain or the end of the inputs can end, its timers then fire only as far
     * as the last event or watermark before that. Later ones stay pending.
     *
     * @param leastDelay the shortest delay that it will give, at least a millisecond
     */
    @PublicEvolving
    @CheckReturnValue
    public Declared<IN> schedulesItself(Duration leastDelay) {
      if (links.interior()) {
        throw new IllegalArgumentException(
            "Function '" + name + "' is interior, so it cannot be a follow-up, even of itself");
      }
      return linked(
          links.schedulingItself(
              Durations.check(
                  "least delay with which function '" + name + "' schedules itself", leastDelay)));
    }

    /** Gives this function a window, which no other can use. */
    @CheckReturnValue
    public Declared<IN> owns(SlidingWindow<?> window) {
      return linked(links.owning(window));
    }

    /**
     * Gives each partition its own timers, windows and batches, on the shard that owns it. Without
     * this, those of all events are together, on the first shard.
     *
     * <p>A follow-up stays in its parent's partition, so all functions that lead to each other must
     * be partitioned by one type. One that is scheduled or batched may declare only rows in the
     * partition, reads of reference tables, and adds to counters.
     *
     * @param type that of a table's {@linkplain Table#partitionedBy partition}, which for several
     *     components is a record of them, or that of a plain table's key
     */
    @PublicEvolving
    @CheckReturnValue
    public <P> Declared<IN> partitionedBy(TypeInformation<P> type, KeySelector<IN, P> partition) {
      if (links.interior() || preProcess instanceof NoKeys) {
        throw new IllegalArgumentException(
            "Function '" + name + "' has no preProcess step, so it cannot be partitioned");
      }
      return linked(
          links.partitionedBy(
              new Partitioning<>(
                  requireNonNull(type, "type"), requireNonNull(partition, "partition"))));
    }

    /** The same, for a class that has no type parameters. */
    @PublicEvolving
    @CheckReturnValue
    public <P> Declared<IN> partitionedBy(Class<P> type, KeySelector<IN, P> partition) {
      return partitionedBy(TypeInformation.of(type), partition);
    }

    /** Accesses state with plain Java that has no result. */
    @CheckReturnValue
    public TransactionFunction<IN, Outcome<IN, Void>> procedure(Procedure.Action<IN> step) {
      return access(Types.VOID, step);
    }

    /** Accesses state with plain Java that returns a result. */
    @CheckReturnValue
    public <R> TransactionFunction<IN, Outcome<IN, R>> procedure(
        TypeInformation<R> resultType, Procedure<IN, R> step) {
      return access(resultType, step);
    }

    /** The same, for a result class that has no type parameters. */
    @PublicEvolving
    @CheckReturnValue
    public <R> TransactionFunction<IN, Outcome<IN, R>> procedure(
        Class<R> resultClass, Procedure<IN, R> step) {
      return access(TypeInformation.of(resultClass), step);
    }

    /** Accesses state with a list of operations. */
    @CheckReturnValue
    public <R> TransactionFunction<IN, Outcome<IN, R>> operations(
        TypeInformation<R> resultType, OperationPlan<IN, R> step) {
      return access(resultType, step);
    }

    /** The same, for a result class that has no type parameters. */
    @PublicEvolving
    @CheckReturnValue
    public <R> TransactionFunction<IN, Outcome<IN, R>> operations(
        Class<R> resultClass, OperationPlan<IN, R> step) {
      return access(TypeInformation.of(resultClass), step);
    }

    private Declared<IN> linked(Links more) {
      return with(preProcess, more);
    }

    private Declared<IN> with(PreProcess<IN> first, Links more) {
      return new Declared<>(name, eventType, first, idempotency, batching, more);
    }

    private <R> TransactionFunction<IN, Outcome<IN, R>> access(
        TypeInformation<R> resultType, StateAccess<IN, R> step) {
      return new TransactionFunction<>(
          this,
          requireNonNull(step, "step"),
          resultType,
          List.of(),
          Outcome.type(eventType, resultType));
    }
  }
}
