package io.flinktsp.internal.format;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.type.Subtypes;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * How the records of one type are recognized among those of others.
 *
 * @param type the class of the records, or of their events if they are outcomes
 */
record Variant(Class<?> type, boolean isOutcome) implements Serializable {
  static Variant of(TypeInformation<?> records) {
    TypeInformation<?> events =
        records.getTypeClass() == Outcome.class ? records.getGenericParameters().get("IN") : null;
    return new Variant((events != null ? events : records).getTypeClass(), events != null);
  }

  static Variant ofRecord(Object record) {
    return record instanceof Outcome<?, ?> outcome
        ? new Variant(outcome.event().getClass(), true)
        : new Variant(record.getClass(), false);
  }

  static Variant read(DataInputView in, ClassLoader classLoader) throws IOException {
    return new Variant(InstantiationUtil.resolveClassByName(in, classLoader), in.readBoolean());
  }

  void write(DataOutputView out) throws IOException {
    out.writeUTF(type.getName());
    out.writeBoolean(isOutcome);
  }

  boolean matches(Object record) {
    return isOutcome
        ? record instanceof Outcome<?, ?> outcome && type.isInstance(outcome.event())
        : type.isInstance(record);
  }

  /** Returns the records that are known to match both. */
  Optional<Variant> commonWith(Variant other) {
    return isOutcome && other.isOutcome
        ? Subtypes.commonTo(type, other.type).map(common -> new Variant(common, true))
        : Subtypes.commonTo(recordClass(), other.recordClass())
            .map(common -> new Variant(common, false));
  }

  private Class<?> recordClass() {
    return isOutcome ? Outcome.class : type;
  }

  // On JDK 17, a record's generated methods pin its class loader (JDK-8078641).
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Variant that && type == that.type && isOutcome == that.isOutcome;
  }

  @Override
  public int hashCode() {
    return type.getName().hashCode();
  }

  @Override
  public String toString() {
    return (isOutcome ? "outcomes of " : "records of class ") + type.getName();
  }
}
