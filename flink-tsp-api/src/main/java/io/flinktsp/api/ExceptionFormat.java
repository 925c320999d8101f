package io.flinktsp.api;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.InstantiationUtil;

/**
 * Writes an exception as its text and its Java serialization. The text stands in when the object
 * cannot be written or read, so that no exception can cost an event its outcome.
 */
final class ExceptionFormat {
  private ExceptionFormat() {}

  static void write(Exception exception, DataOutputView out) throws IOException {
    byte[] bytes;
    try {
      bytes = InstantiationUtil.serializeObject(exception);
    } catch (IOException | RuntimeException notSerializable) {
      StandIn standIn = new StandIn(exception.toString());
      standIn.setStackTrace(exception.getStackTrace());
      bytes = InstantiationUtil.serializeObject(standIn);
    }
    StringValue.writeString(exception.toString(), out);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static Exception read(DataInputView in) throws IOException {
    String text = StringValue.readString(in);
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    try {
      return InstantiationUtil.deserializeObject(
          bytes, Thread.currentThread().getContextClassLoader());
    } catch (IOException | ClassNotFoundException | RuntimeException changedOrGone) {
      return new StandIn(text);
    }
  }

  private static final class StandIn extends Exception {
    private static final long serialVersionUID = 1L;

    StandIn(String text) {
      super(text);
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // The text names the original's class already.
    public String toString() {
      return String.valueOf(getMessage());
    }
  }
}
