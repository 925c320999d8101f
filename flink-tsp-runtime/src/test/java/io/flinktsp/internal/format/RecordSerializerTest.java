package io.flinktsp.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.memory.Wire;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

public class RecordSerializerTest {
  public record Inner(TimeUnit unit, Long boxed) {}

  public record All(
      boolean z,
      byte b,
      short s,
      char c,
      int i,
      long j,
      float f,
      double d,
      String text,
      Inner inner,
      BigDecimal amount,
      List<String> list) {}

  public record Masked(String secret) {
    @Override
    public String secret() {
      return "***";
    }
  }

  static Stream<Object> records() {
    return Stream.of(
        new All(
            true,
            (byte) -1,
            (short) -2,
            '\uffff',
            -3,
            Long.MIN_VALUE,
            -0f,
            Double.NaN,
            "\ud800",
            new Inner(TimeUnit.DAYS, 7L),
            new BigDecimal("1.10"),
            new ArrayList<>(List.of("a"))),
        new All(
            false, (byte) 1, (short) 2, 'c', 3, 4, 5, 6, null, new Inner(null, null), null, null),
        new All(false, (byte) 0, (short) 0, 'c', 0, 0, 0, 0, "", null, null, null),
        new Masked("the field, not the accessor"));
  }

  @ParameterizedTest
  @MethodSource("records")
  void aRecordComesBackEqualThroughAnyCopyOfItsSerializer(Object record) throws Exception {
    TypeSerializer<Object> serializer =
        RecordSerializer.orFlinks(
            TypeInformation.of(record.getClass()), new ExecutionConfig().getSerializerConfig());
    TypeSerializer<Object> shipped = InstantiationUtil.clone(serializer).duplicate();

    assertThat(serializer).isInstanceOf(RecordSerializer.class);
    assertThat(Wire.read(shipped, Wire.write(serializer, record))).isEqualTo(record);
  }
}
