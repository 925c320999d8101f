package io.flinktsp.internal.format;

import io.flinktsp.internal.order.ReadPoint;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.StringValue;

/** The bytes of {@link ReadPoint}s, on the network and in state. */
final class ReadPoints {
  private ReadPoints() {}

  static void write(ReadPoint point, DataOutput out) throws IOException {
    StringValue.writeString(point.read(), out);
    StringValue.writeString(point.request(), out);
    out.writeLong(point.timestamp());
  }

  static ReadPoint read(DataInput in) throws IOException {
    return new ReadPoint(StringValue.readString(in), StringValue.readString(in), in.readLong());
  }

  static void writeAll(List<ReadPoint> points, DataOutput out) throws IOException {
    out.writeInt(points.size());
    for (ReadPoint point : points) {
      write(point, out);
    }
  }

  static List<ReadPoint> readAll(DataInput in) throws IOException {
    List<ReadPoint> points = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      points.add(read(in));
    }
    return points;
  }
}
