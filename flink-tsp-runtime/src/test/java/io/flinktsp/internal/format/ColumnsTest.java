package io.flinktsp.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class ColumnsTest {
  @Test
  void numbersOfAnyRangeComeBackAsTheyWere() throws Exception {
    roundTrip(
        new long[] {Long.MAX_VALUE, Long.MIN_VALUE, 0},
        new int[] {Integer.MAX_VALUE, Integer.MIN_VALUE, 0});
    SplittableRandom random = new SplittableRandom(1);
    for (int shift = 0; shift < Long.SIZE; shift++) {
      for (int count : new int[] {0, 1, 2, 9, 100}) {
        int bits = shift;
        long base = random.nextLong();
        long[] longs = random.longs(count).map(number -> base + (number >> bits)).toArray();
        roundTrip(longs, Arrays.stream(longs).mapToInt(number -> (int) number).toArray());
      }
    }
  }

  private static void roundTrip(long[] longs, int[] ints) throws Exception {
    DataOutputSerializer out = new DataOutputSerializer(16);
    Columns.write(Arrays.copyOf(longs, longs.length + 1), longs.length, out);
    Columns.write(Arrays.copyOf(ints, ints.length + 1), ints.length, out);

    DataInputDeserializer in = new DataInputDeserializer(out.getCopyOfBuffer());
    assertThat(Columns.readLongs(longs.length, in)).isEqualTo(longs);
    assertThat(Columns.readInts(ints.length, in)).isEqualTo(ints);
    assertThat(in.available()).isZero();
  }

  @Test
  void aColumnIsAsWideAsItsRangeNeeds() throws Exception {
    int[] ranges = {0, 1, 255, 256, 65_535, 65_536};
    int[] widths = {0, 1, 1, 2, 2, 3};
    for (int i = 0; i < ranges.length; i++) {
      long[] numbers = {-1, ranges[i] - 1L, -1};
      DataOutputSerializer out = new DataOutputSerializer(16);
      Columns.write(numbers, numbers.length, out);
      DataOutputSerializer header = new DataOutputSerializer(16);
      Columns.write(numbers, 1, header);

      assertThat(out.length() - header.length()).isEqualTo(3 * widths[i]);
      assertThat(Columns.readLongs(3, new DataInputDeserializer(out.getCopyOfBuffer())))
          .isEqualTo(numbers);
    }
  }
}
