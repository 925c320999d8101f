package io.flinktsp.internal.log;

import io.flinktsp.api.Outcome;
import java.io.IOException;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * One transaction in the log.
 *
 * @param event as the function's serializer wrote it. Empty where the scope leaves it out.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Command(
    Origin origin, int function, long timestamp, Outcome.Status status, byte[] event) {
  // The positions in these two lists are stored.
  private static final List<Origin> ORIGINS =
      List.of(Origin.INPUT, Origin.SCHEDULED, Origin.TRIGGERED);
  private static final List<Outcome.Status> STATUSES =
      List.of(
          Outcome.Status.COMMITTED,
          Outcome.Status.REJECTED,
          Outcome.Status.FAILED,
          Outcome.Status.DUPLICATE);

  /** What started a transaction. */
  public enum Origin {
    INPUT,
    SCHEDULED,
    TRIGGERED
  }

  public void write(DataOutputView out) throws IOException {
    out.writeByte(ORIGINS.indexOf(origin));
    out.writeInt(function);
    out.writeLong(timestamp);
    out.writeByte(STATUSES.indexOf(status));
    writeBytes(event, out);
  }

  public static Command read(DataInputView in) throws IOException {
    return new Command(
        ORIGINS.get(in.readByte()),
        in.readInt(),
        in.readLong(),
        STATUSES.get(in.readByte()),
        readBytes(in));
  }

  static void writeBytes(byte[] bytes, DataOutputView out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] readBytes(DataInputView in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }
}
