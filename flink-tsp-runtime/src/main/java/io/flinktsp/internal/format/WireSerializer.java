package io.flinktsp.internal.format;

import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;

/** A serializer of records that only ever cross an aligned edge, and so are in no snapshot. */
public abstract class WireSerializer<T> extends ImmutableSerializer<T> {
  private static final long serialVersionUID = 1L;

  @Override
  public final TypeSerializerSnapshot<T> snapshotConfiguration() {
    throw new UnsupportedOperationException(getClass().getSimpleName() + " writes no state");
  }
}
