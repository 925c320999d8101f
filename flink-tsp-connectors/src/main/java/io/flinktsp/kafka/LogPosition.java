package io.flinktsp.kafka;

import java.nio.ByteBuffer;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * How far a partition has been read in log order.
 *
 * @param offset that of the next record, or {@link #START}
 * @param time the highest append time of the records before it
 */
record LogPosition(int partition, long offset, long time) implements SourceSplit {
  /** Stands for the earliest record that the partition has. */
  static final long START = -1;

  static LogPosition startOf(int partition) {
    return new LogPosition(partition, START, Long.MIN_VALUE);
  }

  /**
   * Returns the position after a record. Its time is that record's timestamp, which never falls
   * though a broker's clock may.
   */
  LogPosition after(long recordOffset, long appendTime) {
    return new LogPosition(partition, recordOffset + 1, Math.max(time, appendTime));
  }

  @Override
  public String splitId() {
    return Integer.toString(partition);
  }

  /** Writes the three numbers, big-endian. */
  static final class Serializer implements SimpleVersionedSerializer<LogPosition> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(LogPosition position) {
      return ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES)
          .putInt(position.partition)
          .putLong(position.offset)
          .putLong(position.time)
          .array();
    }

    @Override
    public LogPosition deserialize(int version, byte[] serialized) {
      ByteBuffer bytes = ByteBuffer.wrap(serialized);
      return new LogPosition(bytes.getInt(), bytes.getLong(), bytes.getLong());
    }
  }
}
