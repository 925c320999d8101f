package io.flinktsp.internal.store;

import java.io.IOException;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Keeps values of one type within the budget of a {@link SpillFile}. In place of a value, its
 * holder keeps what {@link #hold} returns, reads it by {@link #peek}, and in the end passes it to
 * either {@link #take} or {@link #release}. Any thread may call this.
 */
public final class Spiller {
  private final SpillFile file;
  private final ToLongFunction<Object> sizes;

  /** Guarded by itself. */
  private final TypeSerializer<Object> serializer;

  public Spiller(SpillFile file, ToLongFunction<Object> sizes, TypeSerializer<Object> serializer) {
    this.file = file;
    this.sizes = sizes;
    this.serializer = serializer;
  }

  /** Returns a small value as it is, and for any other a handle. A handle too is left as it is. */
  public Object hold(Object value) {
    long bytes = value instanceof Handle ? 0 : sizes.applyAsLong(value);
    if (file.isNegligible(bytes)) {
      return value;
    }
    return file.tryReserve(bytes) ? new OnHeap(value, bytes) : spill(value);
  }

  /** Returns what a value takes on the heap. */
  public long bytesOf(Object value) {
    return sizes.applyAsLong(value);
  }

  public static Object peek(Object held) {
    return held instanceof Handle handle ? handle.value() : held;
  }

  public static Object take(Object held) {
    Object value = peek(held);
    release(held);
    return value;
  }

  public static void release(@Nullable Object held) {
    if (held instanceof Handle handle) {
      handle.release();
    }
  }

  private Handle spill(Object value) {
    try {
      synchronized (serializer) {
        return new InFile(file.append(InstantiationUtil.serializeToByteArray(serializer, value)));
      }
    } catch (IOException e) {
      throw new AccessError(e);
    }
  }

  /** A class, since asking whether an object has an interface costs more. */
  private abstract static class Handle {
    abstract Object value();

    abstract void release();
  }

  private final class OnHeap extends Handle {
    private final Object value;
    private final long bytes;

    OnHeap(Object value, long bytes) {
      this.value = value;
      this.bytes = bytes;
    }

    @Override
    Object value() {
      return value;
    }

    @Override
    void release() {
      file.unreserve(bytes);
    }
  }

  private final class InFile extends Handle {
    private final long position;

    InFile(long position) {
      this.position = position;
    }

    @Override
    Object value() {
      try {
        synchronized (serializer) {
          return serializer.deserialize(new DataInputDeserializer(file.read(position)));
        }
      } catch (IOException e) {
        throw new AccessError(e);
      }
    }

    @Override
    void release() {
      try {
        file.free();
      } catch (IOException e) {
        throw new AccessError(e);
      }
    }
  }
}
