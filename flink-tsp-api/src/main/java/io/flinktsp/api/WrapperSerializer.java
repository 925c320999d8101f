package io.flinktsp.api;

import io.flinktsp.internal.value.Copier;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** What the serializers of all {@link WrapperType}s have in common. None reuses an object. */
abstract class WrapperSerializer<T> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1L;

  /** Returns the copiers of the user's types. */
  abstract List<Copier<?>> parts();

  /** Returns the serializers of the user's types. */
  final TypeSerializer<?>[] nested() {
    return parts().stream().map(Copier::serializer).toArray(TypeSerializer<?>[]::new);
  }

  /** Returns the copier for a serializer from a snapshot, which does not say its type. */
  static <V> Copier<V> restored(TypeSerializer<V> values) {
    return new Copier<>(null, values);
  }

  static <V> void writeNullable(Copier<V> values, @Nullable V value, DataOutputView out)
      throws IOException {
    out.writeBoolean(value != null);
    if (value != null) {
      values.serializer().serialize(value, out);
    }
  }

  static <V> @Nullable V readNullable(Copier<V> values, DataInputView in) throws IOException {
    return in.readBoolean() ? values.serializer().deserialize(in) : null;
  }

  static <V> @Nullable V copyNullable(Copier<V> values, @Nullable V value) {
    return value == null ? null : values.copy(value);
  }

  @Override
  public final T deserialize(T reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  @Override
  public final T copy(T from, T reuse) {
    return copy(from);
  }

  @Override
  public final void copy(DataInputView in, DataOutputView out) throws IOException {
    serialize(deserialize(in), out);
  }

  @Override
  public final @Nullable T createInstance() {
    return null;
  }

  @Override
  public final boolean isImmutableType() {
    return parts().stream().allMatch(Copier::isNeedless);
  }

  @Override
  public final int getLength() {
    return -1;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof WrapperSerializer<?> that
        && getClass() == that.getClass()
        && Arrays.equals(nested(), that.nested());
  }

  @Override
  public final int hashCode() {
    return Arrays.hashCode(nested());
  }
}
