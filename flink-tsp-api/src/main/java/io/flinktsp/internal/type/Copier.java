package io.flinktsp.internal.type;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.NullMarked;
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
 *   <li>A value whose mutable parts all have Flink's own serializers is copied by these.
 *   <li>Any other is written to bytes and read back.
 * </ol>
 *
 * @param <T> the type of the values
 */
@NullMarked
public final class Copier<T> implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
  private static final int KEPT_BUFFER_BYTES = 64 * 1024;

  private final @Nullable TypeInformation<T> type;
  private final TypeSerializer<T> serializer;

  private transient @Nullable CopyRules rules;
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

  /** Returns a copy, or throws if the serializer cannot write the value or read it back. */
  public T copy(T value) {
    CopyRules known = rules();
    if (known.isImmutable(value)) {
      return value;
    }
    return known.isCopiedDeeply(value) ? serializer.copy(value) : throughBytes(value);
  }

  /**
   * Returns a copy of an event or a result. Flink lets those pass between chained operators even if
   * their serializer cannot read them back. Such a value gets the best copy there is, and a
   * warning.
   */
  public T copyIfPossible(T value) {
    try {
      return copy(value);
    } catch (RuntimeException e) {
      if (!warned) {
        warned = true;
        LOG.warn(
            "A {} cannot be serialized and read back, so it is passed on without a full copy. No"
                + " function may change it afterwards, and no checkpoint that holds it can be"
                + " restored.",
            value.getClass().getName(),
            e);
      }
      return shallowCopy(value);
    }
  }

  /** Takes what the serializer's own copy has made, and copies it again if that was too shallow. */
  public T completeCopy(T copied) {
    return rules().isCopiedDeeply(copied) ? copied : copyIfPossible(copied);
  }

  private T shallowCopy(T value) {
    try {
      return serializer.copy(value);
    } catch (RuntimeException e) {
      return value;
    }
  }

  /** Buffers are not used again after a failure, since Kryo would keep half a value for them. */
  private T throughBytes(T value) {
    Buffers buffers = spareBuffers != null ? spareBuffers : new Buffers();
    spareBuffers = null;
    try {
      buffers.out.clear();
      serializer.serialize(value, buffers.out);
      buffers.in.setBuffer(buffers.out.getSharedBuffer(), 0, buffers.out.length());
      T copy = serializer.deserialize(buffers.in);
      spareBuffers = buffers.out.length() <= KEPT_BUFFER_BYTES ? buffers : null;
      return copy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
