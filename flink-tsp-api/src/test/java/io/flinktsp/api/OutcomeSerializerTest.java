package io.flinktsp.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class OutcomeSerializerTest {
  private static final TypeInformation<int[]> INTS = TypeInformation.of(int[].class);
  private static final int[] EVENT = {7};

  static final List<Outcome<int[], int[]>> OUTCOMES =
      List.of(
          Outcome.committed(EVENT, 1, new int[] {8}),
          Outcome.committed(EVENT, 1, null),
          Outcome.rejected(EVENT, 1, ""),
          Outcome.rejected(EVENT, Long.MIN_VALUE, "\u20ac\ud83d\ude00".repeat(30_000)),
          Outcome.failed(EVENT, 1, new IOException()),
          Outcome.late(EVENT, 1),
          Outcome.duplicate(1, Outcome.committed(EVENT, 2, new int[] {8})),
          Outcome.duplicate(1, Outcome.committed(EVENT, 3, new int[] {8})),
          Outcome.duplicate(1, Outcome.rejected(EVENT, 2, "no")),
          Outcome.duplicate(1, Outcome.failed(EVENT, 2, new IOException())),
          Outcome.<int[], int[]>committed(EVENT, 1, null).markedLate(),
          Outcome.<int[], int[]>rejected(EVENT, 1, "").markedLate(),
          Outcome.<int[], int[]>failed(EVENT, 1, new IOException()).markedLate(),
          Outcome.duplicate(1, Outcome.committed(EVENT, 2, new int[] {8})).markedLate());

  private final TypeSerializer<Outcome<int[], int[]>> serializer = serializerOf(INTS);

  @ParameterizedTest
  @FieldSource("OUTCOMES")
  void everyStatusSurvivesWritingAndCopying(Outcome<int[], int[]> outcome) throws IOException {
    DataOutputSerializer copied = new DataOutputSerializer(16);
    serializer.duplicate().copy(new DataInputDeserializer(write(outcome)), copied);

    assertThat(read(copied.getCopyOfBuffer())).isEqualTo(outcome).hasSameHashCodeAs(outcome);
    assertThat(serializer.copy(outcome)).isEqualTo(outcome);
    assertThat(OUTCOMES).containsOnlyOnce(outcome);
  }

  @Test
  void aCopySharesNothingMutable() {
    Outcome<int[], int[]> outcome = OUTCOMES.get(0);

    assertThat(serializer.isImmutableType()).isFalse();
    assertThat(serializer.copy(outcome).event()).isNotSameAs(outcome.event());
    assertThat(serializer.copy(outcome).result()).isNotSameAs(outcome.result());
    assertThat(serializer.copy(OUTCOMES.get(6)).first().result())
        .isNotSameAs(OUTCOMES.get(6).first().result());
  }

  @Test
  void theStoredBytesStayTheSame() throws IOException {
    String start = "0000000000000001" + "0000000100000007";

    assertThat(hexOf(OUTCOMES.get(0))).isEqualTo(start + "01" + "0000000100000008");
    assertThat(hexOf(OUTCOMES.get(1))).isEqualTo(start + "00");
    assertThat(hexOf(OUTCOMES.get(2))).isEqualTo(start + "02" + "01");
    assertThat(hexOf(OUTCOMES.get(4))).startsWith(start + "03");
    assertThat(hexOf(OUTCOMES.get(5))).isEqualTo(start + "04");
    assertThat(hexOf(OUTCOMES.get(6)))
        .isEqualTo(start + "05" + "0000000000000002" + "01" + "0000000100000008");
    assertThat(hexOf(OUTCOMES.get(10))).isEqualTo(start + "06" + "00");
    assertThatThrownBy(() -> read(HexFormat.of().parseHex(start + "63")))
        .hasMessageContaining("unknown tag 99");
  }

  @Test
  void anExceptionKeepsItsClassCauseAndTrace() throws IOException {
    Exception thrown = new IllegalStateException("outer", new IOException("inner"));
    Exception back = read(write(Outcome.failed(EVENT, 1, thrown))).exception();

    assertThat(back).isInstanceOf(IllegalStateException.class).hasRootCauseMessage("inner");
    assertThat(back.getStackTrace()).isEqualTo(thrown.getStackTrace());
  }

  @Test
  void anExceptionThatCannotBeWrittenKeepsItsTextAndTrace() throws IOException {
    Outcome<int[], int[]> outcome = Outcome.failed(EVENT, 1, new Unwritable());
    Outcome<int[], int[]> afterTwoHops = read(write(read(write(outcome))));

    assertThat(afterTwoHops).isEqualTo(outcome);
    assertThat(afterTwoHops.reason()).endsWith("Unwritable: holds a connection");
    assertThat(afterTwoHops.exception().getStackTrace())
        .isEqualTo(outcome.exception().getStackTrace());
  }

  @Test
  void anExceptionThatCannotBeReadKeepsItsText() throws IOException {
    Outcome<int[], int[]> outcome = Outcome.failed(EVENT, 1, new Unreadable());

    assertThat(read(write(outcome))).isEqualTo(outcome);
  }

  @Test
  void aSnapshotRestoresTheSerializerAndNoticesAnotherResultType() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(16);
    TypeSerializerSnapshot.writeVersionedSnapshot(out, serializer.snapshotConfiguration());

    TypeSerializerSnapshot<Outcome<int[], int[]>> same = snapshotIn(out);
    assertThat(same.restoreSerializer()).isEqualTo(serializer);
    assertThat(
            serializer.snapshotConfiguration().resolveSchemaCompatibility(same).isCompatibleAsIs())
        .isTrue();
    assertThat(
            serializerOf(Types.STRING)
                .snapshotConfiguration()
                .resolveSchemaCompatibility(snapshotIn(out))
                .isIncompatible())
        .isTrue();
  }

  @Test
  void flinkFindsTheTypeInASignature() {
    assertThat(TypeInformation.of(new TypeHint<Outcome<String, Long>>() {}))
        .isEqualTo(Outcome.type(Types.STRING, Types.LONG))
        .isNotEqualTo(Outcome.type(Types.STRING, Types.INT));
    assertThatThrownBy(() -> TypeExtractor.createTypeInfo(Outcome.class))
        .hasStackTraceContaining("Outcome.type(");
  }

  private static <R> TypeSerializer<Outcome<int[], R>> serializerOf(TypeInformation<R> result) {
    return Outcome.type(INTS, result).createSerializer(new ExecutionConfig().getSerializerConfig());
  }

  private <T> TypeSerializerSnapshot<T> snapshotIn(DataOutputSerializer out) throws IOException {
    return TypeSerializerSnapshot.readVersionedSnapshot(
        new DataInputDeserializer(out.getCopyOfBuffer()), getClass().getClassLoader());
  }

  private String hexOf(Outcome<int[], int[]> outcome) throws IOException {
    return HexFormat.of().formatHex(write(outcome));
  }

  private byte[] write(Outcome<int[], int[]> outcome) throws IOException {
    return InstantiationUtil.serializeToByteArray(serializer, outcome);
  }

  private Outcome<int[], int[]> read(byte[] bytes) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    Outcome<int[], int[]> outcome = serializer.deserialize(in);
    assertThat(in.available()).as("bytes left over").isZero();
    return outcome;
  }

  private static final class Unwritable extends Exception {
    @SuppressWarnings("unused") // Java serialization meets it.
    private final Object connection = new Object();

    Unwritable() {
      super("holds a connection");
    }
  }

  private static final class Unreadable extends Exception {
    private void readObject(ObjectInputStream in) throws IOException {
      throw new InvalidObjectException("changed since it was written");
    }
  }
}
