package io.flinktsp.internal.merge;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.internal.value.Copier;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** The running result of a read that has a combiner. */
public final class Fold {
  private final ConsistentRead<Object> read;
  private final TypeSerializer<Object> results;
  private final Copier<Object> copier;
  private @Nullable Object value;

  public Fold(ConsistentRead<Object> read, TypeSerializer<Object> results) {
    this.read = read;
    this.results = results;
    copier = new Copier<>(read.resultType(), results);
  }

  /** Returns the text for an exception that names no row. */
  public static String failureOf(Exception e) {
    return "The result could not be combined or serialized: " + e;
  }

  /** Takes a copy, since the combiner may keep and change what a mapper uses again. */
  public void add(Object result) throws Exception {
    Object own = copier.copy(result);
    if (value == null) {
      value = own;
      return;
    }
    Object combined =
        requireNonNull(
            read.combiner().orElseThrow().combine(value, own), "The combiner returned null");
    // Any other object than the arguments may be one that the combiner uses again.
    value = combined == value || combined == own ? combined : copier.copy(combined);
  }

  /** Returns the serialized result, which is empty if nothing was added. */
  public byte[] toBytes() throws IOException {
    return value == null ? new byte[0] : InstantiationUtil.serializeToByteArray(results, value);
  }

  @Nullable Object value() {
    return value;
  }
}
