package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * How one event ended. Only a committed transaction changes a table.
 *
 * @param <IN> the type of the event
 * @param <R> the type of a committed transaction's result
 */
@TypeInfo(Outcome.TypeFactory.class)
public final class Outcome<IN, R> {
  /** The reason for rejecting an event that has an earlier one's id but not its payload. */
  public static final String CONFLICT = "conflict: the id was used before with another payload";

  /** The reason for rejecting an event that a {@link TimestampGuard} has set aside. */
  public static final String TOO_FAR_AHEAD = "set aside: the timestamp is too far ahead";

  /** Begins an {@linkplain Index#rejection index's reason}, which goes on with its name. */
  static final String TAKEN = "taken: another row has the value in the unique index '";

  /** The reasons that the library itself has for a rejection. Later releases may add to them. */
  @PublicEvolving
  public enum Code {
    /** The event has an earlier one's id but not its payload. */
    CONFLICT,
    /** A {@link TimestampGuard} has set the event aside. */
    TOO_FAR_AHEAD,
    /** Another row has a value in a {@linkplain Index#unique unique index}. */
    VALUE_TAKEN
  }

  /** The ways an event can end. Later releases may add to them. */
  public enum Status {
    /** All of the transaction's writes took effect. */
    COMMITTED,
    /** The transaction aborted, or broke a condition or an invariant. */
    REJECTED,
    /** One of the function's steps threw an exception. */
    FAILED,
    /** The event came at or below a watermark that was already sent, and did not run. */
    LATE,
    /** The event is a retry, and did not run. See {@link Outcome#first}. */
    DUPLICATE
  }

  private final Status status;
  private final IN event;
  private final long timestamp;

  /** The result, the reason, the exception or the first outcome, as the status says. */
  private final @Nullable Object detail;

  private final boolean late;

  private Outcome(Status status, IN event, long timestamp, @Nullable Object detail) {
    this(status, event, timestamp, detail, status == Status.LATE);
  }

  private Outcome(Status status, IN event, long timestamp, @Nullable Object detail, boolean late) {
    this.late = late;
    this.status = status;
    this.event = requireNonNull(event, "event");
    this.timestamp = timestamp;
    this.detail = detail;
  }

  /** Makes a committed outcome. */
  public static <IN, R> Outcome<IN, R> committed(IN event, long timestamp, @Nullable R result) {
    return new Outcome<>(Status.COMMITTED, event, timestamp, result);
  }

  /** Makes a rejected outcome. */
  public static <IN, R> Outcome<IN, R> rejected(IN event, long timestamp, String reason) {
    return new Outcome<>(Status.REJECTED, event, timestamp, requireNonNull(reason, "reason"));
  }

  /** Makes a failed outcome. */
  public static <IN, R> Outcome<IN, R> failed(IN event, long timestamp, Exception exception) {
    return new Outcome<>(Status.FAILED, event, timestamp, requireNonNull(exception, "exception"));
  }

  /** Makes a late outcome. */
  public static <IN, R> Outcome<IN, R> late(IN event, long timestamp) {
    return new Outcome<>(Status.LATE, event, timestamp, null);
  }

  /** Makes the outcome of a retry, from the first outcome with the retry's event in it. */
  public static <IN, R> Outcome<IN, R> duplicate(long timestamp, Outcome<IN, R> first) {
    return new Outcome<>(Status.DUPLICATE, first.event, timestamp, first);
  }

  /** Returns Flink's type for outcomes of the given events and results. */
  public static <IN, R> TypeInformation<Outcome<IN, R>> type(
      TypeInformation<IN> eventType, TypeInformation<R> resultType) {
    return new OutcomeType<>(
        requireNonNull(eventType, "eventType"), requireNonNull(resultType, "resultType"));
  }

  /** Returns how the event ended. */
  public Status status() {
    return status;
  }

  /** Tells whether the transaction's writes took effect. */
  public boolean isCommitted() {
    return status == Status.COMMITTED;
  }

  /**
   * Tells whether the event came late, be it only reported or {@linkplain
   * TspOptions#RUN_LATE_EVENTS run}.
   */
  public boolean isLate() {
    return late;
  }

  /** Returns this outcome marked as that of an event that came late. */
  public Outcome<IN, R> markedLate() {
    return new Outcome<>(status, event, timestamp, detail, true);
  }

  /**
   * For a duplicate, returns how the first event with its id ended, and when, but with this event
   * in it. Any other outcome is its own first.
   */
  @SuppressWarnings("unchecked") // duplicate() took one.
  public Outcome<IN, R> first() {
    return status == Status.DUPLICATE ? (Outcome<IN, R>) requireNonNull(detail) : this;
  }

  /** Returns the event. */
  public IN event() {
    return event;
  }

  /** Returns the event's timestamp. */
  public long timestamp() {
    return timestamp;
  }

  /** Returns what a committed transaction returned, and null for any other. */
  @SuppressWarnings("unchecked") // committed() took an R.
  public @Nullable R result() {
    return isCommitted() ? (R) detail : null;
  }

  /** Returns why the transaction did not commit, and null if it did. */
  public @Nullable String reason() {
    return switch (status) {
      case COMMITTED -> null;
      case REJECTED, FAILED -> String.valueOf(detail);
      case LATE -> "the event came at or below the watermark";
      case DUPLICATE -> "the id was used before";
    };
  }

  /**
   * Returns the code of a rejection whose reason is one of the library's own, and null for any
   * other outcome.
   */
  @PublicEvolving
  public @Nullable Code code() {
    if (status != Status.REJECTED) {
      return null;
    }
    String reason = String.valueOf(detail);
    return switch (reason) {
      case CONFLICT -> Code.CONFLICT;
      case TOO_FAR_AHEAD -> Code.TOO_FAR_AHEAD;
      default -> reason.startsWith(TAKEN) ? Code.VALUE_TAKEN : null;
    };
  }

  /**
   * Returns what a failed transaction threw, and null for any other. If the exception cannot cross
   * the network by Java serialization, this is a stand-in with the same text.
   */
  public @Nullable Exception exception() {
    return status == Status.FAILED ? (Exception) detail : null;
  }

  /** Outcomes are equal when all their parts are. Exceptions are compared by their text. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Outcome<?, ?> that
        && status == that.status
        && timestamp == that.timestamp
        && late == that.late
        && (status != Status.DUPLICATE || first().equals(that.first()))
        && Objects.deepEquals(event, that.event)
        && Objects.deepEquals(result(), that.result())
        && Objects.equals(reason(), that.reason());
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(new Object[] {status.name(), timestamp, event});
  }

  @Override
  public String toString() {
    return (late && status != Status.LATE ? "late " : "")
        + status
        + " "
        + event
        + " at "
        + timestamp
        + (detail == null ? "" : ": " + detail);
  }

  /**
   * Lets Flink work out the type of outcomes from a signature. Called by Flink only.
   *
   * @param <IN> the type of the event
   * @param <R> the type of the result
   */
  @Internal
  public static final class TypeFactory<IN, R> extends TypeInfoFactory<Outcome<IN, R>> {
    @Override
    public TypeInformation<Outcome<IN, R>> createTypeInfo(
        Type type, Map<String, TypeInformation<?>> parameters) {
      return Outcome.type(
          WrapperType.parameter(parameters, "IN", Outcome.class),
          WrapperType.parameter(parameters, "R", Outcome.class));
    }
  }
}
