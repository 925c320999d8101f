package io.flinktsp.internal.value;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes copies of users' values that share nothing mutable with the original. For one thread.
 *
 * <p>{@link TypeSerializer#copy} does not promise that. Kryo returns a record as it is, with the
 * very list that it holds, and a user's serializer may do the same. So each value takes the first
 * of three ways that {@link CopyRules} can prove safe for it:
 *
 * <ol>
 *   <li>A deeply immutable value is not copied.
 *   <li>A value whose mutable parts all have Flink's own serializers is copied as these do it, by
 *       {@link DeepCopy}.
 *   <li>Any other is written to bytes and read back, or if that fails left to {@link FieldCopy}.
 * </ol>
 *
 * @param <T> the type of the values
 */
public final class Copier<T> implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
  private static final int KEPT_BUFFER_BYTES = 64 * 1024;

  private final @Nullable TypeInformation<T> type;
  private final TypeSerializer<T> serializer;

  private transient @Nullable CopyRules rules;
  private transient @Nullable Function<Object, @Nullable Object> deepCopy;
  private transient @Nullable Buffers spareBuffers;
  private transient boolean warned;

  /**
   * Makes a copier that uses the given serializer, on the same thread as any other user of that.
   *
   * @param type the type that made the serializer, or null if that was restored from a snapshot
   */
  public Copier(@Nullable TypeInformation<T> type, TypeSerializer<T> serializer) {
    this.type = type;
    this.serializer = serializer;
  }

  public TypeSerializer<T> serializer() {
    return serializer;
  }

  /** Returns a copier for another thread. */
  public Copier<T> duplicate() {
    return new Copier<>(type, serializer.duplicate());
  }

  /** Tells whether no value of the type needs a copy, so that a hot path can leave out the call. */
  public boolean isNeedless() {
    return rules().isAlwaysImmutable();
  }

  /**
   * Returns a copy. A serializer that fails is no reason to refuse the value here: Flink lets such
   * events and results pass between chained operators, and keeps such rows on the heap.
   */
  public T copy(T value) {
    CopyRules known = rules();
    return known.isImmutable(value) ? value : copyMutable(value, known);
  }

  private T copyMutable(T value, CopyRules known) {
    try {
      return known.isCopiedDeeply(value) ? copyDeeply(value) : throughBytes(value);
    } catch (IOException | RuntimeException e) {
      if (!warned) {
        warned = true;
        LOG.warn(
            "A {} cannot be serialized and read back, so no checkpoint that holds it can be"
                + " restored. It is copied by reflection, which is slow.",
            value.getClass().getName(),
            e);
      }
      return FieldCopy.of(value);
    }
  }

  @SuppressWarnings("unchecked") // A copy has the type of its original.
  private T copyDeeply(T value) {
    if (deepCopy == null) {
      deepCopy = DeepCopy.of(requireNonNull(type), serializer);
    }
    return (T) requireNonNull(deepCopy.apply(value));
  }

  /** Buffers are not used again after a failure, since Kryo would keep half a value for them. */
  private T throughBytes(T value) throws IOException {
    Buffers buffers = spareBuffers != null ? spareBuffers : new Buffers();
    spareBuffers = null;
    buffers.out.clear();
    serializer.serialize(value, buffers.out);
    buffers.in.setBuffer(buffers.out.getSharedBuffer(), 0, buffers.out.length());
    T copy = serializer.deserialize(buffers.in);
    spareBuffers = buffers.out.length() <= KEPT_BUFFER_BYTES ? buffers : null;
    return copy;
  }

  private CopyRules rules() {
    if (rules == null) {
      rules = new CopyRules(type, serializer);
    }
    return rules;
  }

  private static final class Buffers {
    final DataOutputSerializer out = new DataOutputSerializer(256);
    final DataInputDeserializer in = new DataInputDeserializer();
  }
}
