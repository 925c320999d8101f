package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.annotation.CheckReturnValue;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * A scan or a fold of whole tables as of one point in the serial order, whatever the number of
 * shards. It runs on request, periodically, or both, and is answered by {@link Reading}s.
 * Immutable.
 *
 * <pre>{@code
 * ConsistentRead<Long> total =
 *     ConsistentRead.fold("total", Types.LONG, Long::sum)
 *         .over(accounts, (name, balance) -> balance)
 *         .every(Duration.ofMinutes(1));
 * }</pre>
 *
 * @param <R> the type that rows are mapped to
 */
public final class ConsistentRead<R> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final TypeInformation<R> resultType;
  private final @Nullable Combiner<R> combiner;
  private final List<Part<?, ?, R>> parts;
  private final @Nullable Duration period;

  private ConsistentRead(
      String name,
      TypeInformation<R> resultType,
      @Nullable Combiner<R> combiner,
      List<Part<?, ?, R>> parts,
      @Nullable Duration period) {
    this.name = Names.check("read", name);
    this.resultType = requireNonNull(resultType, "resultType");
    this.combiner = combiner;
    this.parts = parts;
    this.period = period;
  }

  /** Starts a read that emits each row. Its name identifies its requests in savepoints. */
  public static <R> ConsistentRead<R> scan(String name, TypeInformation<R> resultType) {
    return new ConsistentRead<>(name, resultType, null, List.of(), null);
  }

  /** The same, for a result class that has no type parameters. */
  @PublicEvolving
  public static <R> ConsistentRead<R> scan(String name, Class<R> resultClass) {
    return scan(name, TypeInformation.of(resultClass));
  }

  /** Starts a read that combines all rows into one result. Its name is kept as a scan's is. */
  public static <R> ConsistentRead<R> fold(
      String name, TypeInformation<R> resultType, Combiner<R> combiner) {
    return new ConsistentRead<>(
        name, resultType, requireNonNull(combiner, "combiner"), List.of(), null);
  }

  /** The same, for a result class that has no type parameters. */
  @PublicEvolving
  public static <R> ConsistentRead<R> fold(
      String name, Class<R> resultClass, Combiner<R> combiner) {
    return fold(name, TypeInformation.of(resultClass), combiner);
  }

  /** Returns a read that also covers a table. Missing rows are left out, whatever its default. */
  @CheckReturnValue
  public <K, V> ConsistentRead<R> over(Table<K, V> table, Mapper<K, V, R> mapper) {
    List<Part<?, ?, R>> more = new ArrayList<>(parts);
    more.add(new Part<>(requireNonNull(table, "table"), requireNonNull(mapper, "mapper")));
    return new ConsistentRead<>(name, resultType, combiner, List.copyOf(more), period);
  }

  /**
   * Returns a read that runs as of the last millisecond of each period that has a transaction.
   * Periods are counted from the timestamp 0, and are at least a millisecond long.
   */
  @CheckReturnValue
  public ConsistentRead<R> every(Duration period) {
    return new ConsistentRead<>(
        name,
        resultType,
        combiner,
        parts,
        Durations.check("period of read '" + name + "'", period));
  }

  /** Returns the name of the read. */
  public String name() {
    return name;
  }

  /** Returns the type that rows are mapped to. */
  public TypeInformation<R> resultType() {
    return resultType;
  }

  /** Returns a fold's combiner, or nothing for a scan. */
  @Internal
  public Optional<Combiner<R>> combiner() {
    return Optional.ofNullable(combiner);
  }

  /** Returns the tables that the read covers, with their mappers. */
  @Internal
  public List<Part<?, ?, R>> parts() {
    return parts;
  }

  /** Returns the period, if the read has one. */
  public Optional<Duration> period() {
    return Optional.ofNullable(period);
  }

  @Override
  public String toString() {
    return name;
  }

  /**
   * What a read makes of each row of one table. An exception fails the answer, not the job.
   *
   * @param <K> the type of the keys
   * @param <V> the type of the values
   * @param <R> the type that rows are mapped to
   */
  @FunctionalInterface
  public interface Mapper<K, V, R> extends Serializable {
    /** Returns the row's result, or null to filter it out. The arguments are copies. */
    @Nullable R map(K key, V value) throws Exception;
  }

  /**
   * How a fold makes one result of two. Rows come in no order, so it must be associative and
   * commutative. An exception fails the answer, not the job.
   *
   * @param <R> the type that rows are mapped to
   */
  @FunctionalInterface
  public interface Combiner<R> extends Serializable {
    /**
     * Returns the combination, which must not be null. It may change and return either argument.
     */
    R combine(R first, R second) throws Exception;
  }

  /**
   * One table of a read.
   *
   * @param table the table
   * @param mapper what the read makes of its rows
   * @param <K> the type of the keys
   * @param <V> the type of the values
   * @param <R> the type that rows are mapped to
   */
  @Internal
  public record Part<K, V, R>(Table<K, V> table, Mapper<K, V, R> mapper) implements Serializable {}
}
