package io.flinktsp.internal.upgrade;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.format.ValueReader;
import io.flinktsp.internal.type.StoredType;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.core.memory.DataInputView;
import org.jspecify.annotations.Nullable;

/** Reads the stored events of one function as those of its present type. For one thread. */
public final class EventUpgrade implements ValueReader {
  private final StoredType stored;
  private final TransactionFunction<?, ?> function;
  private final SerializerConfig config;

  /** Null if there is no way, which does no harm until there is an event. */
  private final @Nullable ValueUpgrade events;

  public EventUpgrade(
      StoredType stored, TransactionFunction<?, ?> function, SerializerConfig config) {
    this.stored = stored;
    this.function = function;
    this.config = config;
    events = ValueUpgrade.undeclared(stored, function.eventType(), config);
  }

  @Override
  public Object read(DataInputView in) {
    if (events == null) {
      throw refusal(null);
    }
    try {
      return events.read(in);
    } catch (Exception e) {
      throw refusal(e);
    }
  }

  private IllegalStateException refusal(@Nullable Exception cause) {
    return new IllegalStateException(
        ("The unreleased transactions of function '%s' cannot be read as %s. %s Keep that type until they have run:"
                + " stop the old job with --drain, or give the new type to a new function.")
            .formatted(
                function.name(),
                function.eventType(),
                ValueUpgrade.difference(stored, function.eventType(), config)),
        cause);
  }
}
