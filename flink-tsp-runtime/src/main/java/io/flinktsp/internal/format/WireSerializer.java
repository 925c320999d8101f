package io.flinktsp.internal.format;

import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;

/** A serializer that Flink never takes a snapshot of, such as that of an aligned edge. */
public abstract class WireSerializer<T> extends ImmutableSerializer<T> {
  private static final long serialVersionUID = 1L;

  @Override
  public final TypeSerializerSnapshot<T> snapshotConfiguration() {
    throw new UnsupportedOperationException(getClass().getSimpleName() + " writes no state");
  }
}
