package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * One record of a {@link ConsistentRead}'s answer. A scan's answer is its rows, in no order, and
 * then one record that ends it. A fold's answer is that last record alone. The records of two
 * answers may be mixed; {@link #request} and {@link #timestamp} tell them apart.
 *
 * @param <R> the type that the read maps rows to
 */
@TypeInfo(Reading.TypeFactory.class)
public final class Reading<R> {
  /** The reason for failing a request that came at or below a watermark that was already sent. */
  public static final String LATE = "late: the tables have moved past the request's timestamp";

  /** The kinds of record. */
  public enum Kind {
    /** One row of a scan. */
    ROW,
    /** The end of an answer that covers every row. */
    COMPLETE,
    /** The end of an answer that does not. Rows that came before it are only a part. */
    FAILED
  }

  private final Kind kind;
  private final @Nullable String request;
  private final long timestamp;
  private final @Nullable R value;
  private final long rows;
  private final @Nullable String reason;

  Reading(
      Kind kind,
      @Nullable String request,
      long timestamp,
      @Nullable R value,
      long rows,
      @Nullable String reason) {
    this.kind = kind;
    this.request = request;
    this.timestamp = timestamp;
    this.value = value;
    this.rows = rows;
    this.reason = reason;
  }

  /** Makes a row of a scan. */
  public static <R> Reading<R> row(@Nullable String request, long timestamp, R value) {
    return new Reading<>(Kind.ROW, request, timestamp, requireNonNull(value, "value"), 0, null);
  }

  /** Makes the end of a complete answer. */
  public static <R> Reading<R> complete(
      @Nullable String request, long timestamp, @Nullable R value, long rows) {
    return new Reading<>(Kind.COMPLETE, request, timestamp, value, rows, null);
  }

  /** Makes the end of a failed answer. */
  public static <R> Reading<R> failed(@Nullable String request, long timestamp, String reason) {
    return new Reading<>(
        Kind.FAILED, request, timestamp, null, 0, requireNonNull(reason, "reason"));
  }

  /** Returns Flink's type for the readings of a read with this result type. */
  public static <R> TypeInformation<Reading<R>> type(TypeInformation<R> resultType) {
    return new ReadingType<>(requireNonNull(resultType, "resultType"));
  }

  /** Returns what this record is. */
  public Kind kind() {
    return kind;
  }

  /** Returns the id of the request, or null if the end of a period caused the read. */
  public @Nullable String request() {
    return request;
  }

  /** Returns the time that the tables were read as of: after all transactions at or below it. */
  public long timestamp() {
    return timestamp;
  }

  /**
   * Returns a scan's row or a complete fold's result. Null otherwise, and for a fold of no rows.
   */
  public @Nullable R value() {
    return value;
  }

  /** Returns how many rows a complete answer has, not counting those filtered out. 0 otherwise. */
  public long rows() {
    return rows;
  }

  /** Returns why the answer failed, or null if this record is of another kind. */
  public @Nullable String reason() {
    return reason;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Reading<?> that && Arrays.deepEquals(fields(), that.fields());
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(fields());
  }

  @Override
  public String toString() {
    return "Reading" + Arrays.deepToString(fields());
  }

  private @Nullable Object[] fields() {
    return new @Nullable Object[] {kind.name(), request, timestamp, value, rows, reason};
  }

  /**
   * Lets Flink's type extraction find the type of a reading.
   *
   * @param <R> the type that the read maps rows to
   */
  @Internal
  public static final class TypeFactory<R> extends TypeInfoFactory<Reading<R>> {
    /** For Flink to call. */
    public TypeFactory() {}

    @Override
    public TypeInformation<Reading<R>> createTypeInfo(
        Type type, Map<String, TypeInformation<?>> parameters) {
      return type(WrapperType.parameter(parameters, "R", Reading.class));
    }
  }
}
