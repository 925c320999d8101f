package io.flinktsp.internal.flink;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The valve in which Flink makes one watermark of those of a task's input channels.
 *
 * <p>Once each channel has ended or is idle, the valve sends the final watermark, and so can never
 * send another when an idle channel wakes. Flink has no API that tells this from a real end, or
 * undoes it, so this class reaches the valve by reflection. For the task thread.
 */
final class InputValve {
  private static final Logger LOG = LoggerFactory.getLogger(InputValve.class);

  private final Object valve;
  private final long[] channelWatermarks;

  private InputValve(Object valve, long[] channelWatermarks) {
    this.valve = valve;
    this.channelWatermarks = channelWatermarks;
  }

  /** Returns the valve as it is now, or null unless the task has exactly one that we can reach. */
  static @Nullable InputValve of(StreamTask<?, ?> task) {
    try {
      Object valve = read(read(read(task, "inputProcessor"), "input"), "statusWatermarkValve");
      LongStream.Builder watermarks = LongStream.builder();
      for (Object channel : (Collection<?>) read(valve, "subpartitionStatuses")) {
        for (Object status : ((Map<?, ?>) channel).values()) {
          watermarks.add((Long) read(status, "watermark"));
        }
      }
      return new InputValve(valve, watermarks.build().toArray());
    } catch (ReflectiveOperationException | ClassCastException e) {
      LOG.debug("'{}' has no single watermark valve", task.getName(), e);
      return null;
    }
  }

  int channels() {
    return channelWatermarks.length;
  }

  /** Returns the highest watermark of the channels that have not ended, if there are any. */
  OptionalLong liveWatermark() {
    return LongStream.of(channelWatermarks).filter(watermark -> watermark < Long.MAX_VALUE).max();
  }

  /** Makes the valve forget its final watermark, and go on from the given one. */
  void reopenAt(long watermark) throws ReflectiveOperationException {
    fieldOf(valve, "lastOutputWatermark").setLong(valve, watermark);
  }

  private static Object read(Object owner, String name) throws ReflectiveOperationException {
    Object value = fieldOf(owner, name).get(owner);
    if (value == null) {
      // As is the input of a task that runs a SourceFunction.
      throw new NoSuchFieldException(name + " is null");
    }
    return value;
  }

  private static Field fieldOf(Object owner, String name) throws NoSuchFieldException {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name) && field.trySetAccessible()) {
          return field;
        }
      }
    }
    throw new NoSuchFieldException(owner.getClass().getName() + "." + name);
  }
}
