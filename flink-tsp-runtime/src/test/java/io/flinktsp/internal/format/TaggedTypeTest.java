package io.flinktsp.internal.format;

import static io.flinktsp.Shop.BUY;
import static io.flinktsp.Shop.REFUND;
import static io.flinktsp.Shop.SWAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.Shop;
import io.flinktsp.Shop.Buy;
import io.flinktsp.Shop.Refund;
import io.flinktsp.Shop.Swap;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.type.Snapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class TaggedTypeTest {
  private static final TransactionFunction<?, String> TEXT =
      REFUND.postProcess(Types.STRING, Outcome::toString);

  private static final List<Object> RECORDS =
      List.of(
          Outcome.committed(new Buy(1), 1, 7L),
          Outcome.committed(new Swap(2), 2, List.of(8L)),
          Outcome.failed(new Swap(3), 3, new IllegalStateException("broken")),
          "text");

  @Test
  void eachRecordIsWrittenByItsOwnSerializerWithoutKryo() throws Exception {
    TypeSerializer<Object> serializer = serializerOf(BUY, TEXT, SWAP);
    TypeSerializer<Object> shipped = InstantiationUtil.clone(serializer).duplicate();

    assertThat(shipped).isEqualTo(serializer);
    for (Object record : RECORDS) {
      DataOutputSerializer copied = new DataOutputSerializer(64);
      shipped.copy(bytesOf(serializer, record), copied);
      assertThat(shipped.deserialize(new DataInputDeserializer(copied.getCopyOfBuffer())))
          .isEqualTo(record);
    }
  }

  @Test
  void aCopySharesNothingMutable() {
    List<Long> result = new ArrayList<>(List.of(8L));
    Object copy = serializerOf(BUY, SWAP).copy(Outcome.committed(new Swap(2), 2, result));
    result.clear();

    assertThat(copy).isEqualTo(Outcome.committed(new Swap(2), 2, List.of(8L)));
  }

  @Test
  void aRecordOfNoVariantIsRefusedWithItsClass() {
    assertThatThrownBy(() -> bytesOf(serializerOf(BUY, SWAP), Outcome.late(new Refund(1), 1)))
        .hasMessageContaining("has outcomes of " + Refund.class.getName());
  }

  @Test
  void aSnapshotRestoresASerializerThatReadsAndWrites() throws Exception {
    TypeSerializer<Object> serializer = serializerOf(BUY, TEXT, SWAP);
    TypeSerializer<Object> restored = stored(serializer).restoreSerializer();

    for (Object record : RECORDS) {
      assertThat(restored.deserialize(bytesOf(serializer, record))).isEqualTo(record);
      assertThat(serializer.deserialize(bytesOf(restored, record))).isEqualTo(record);
    }
  }

  @Test
  void variantsMayBeAddedAndReorderedButNeitherRemovedNorRetyped() {
    var retyped = Shop.declared("buy", Buy.class).procedure(Types.STRING, (buy, tx) -> "");

    assertThat(afterBuyAndSwap(BUY, SWAP).isCompatibleAsIs()).isTrue();
    assertThat(afterBuyAndSwap(BUY, SWAP, REFUND).isCompatibleAsIs()).isTrue();
    assertThat(afterBuyAndSwap(SWAP, REFUND, BUY).isCompatibleAfterMigration()).isTrue();
    assertThat(afterBuyAndSwap(BUY, REFUND).isIncompatible()).isTrue();
    assertThat(afterBuyAndSwap(retyped, SWAP).isIncompatible()).isTrue();
  }

  private static TypeSerializerSchemaCompatibility<Object> afterBuyAndSwap(
      TransactionFunction<?, ?>... functions) {
    return serializerOf(functions)
        .snapshotConfiguration()
        .resolveSchemaCompatibility(stored(serializerOf(BUY, SWAP)));
  }

  private static TypeSerializerSnapshot<Object> stored(TypeSerializer<Object> serializer) {
    return Snapshots.fromBytes(Snapshots.toBytes(serializer.snapshotConfiguration()));
  }

  private static DataInputDeserializer bytesOf(TypeSerializer<Object> serializer, Object record)
      throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64);
    serializer.serialize(record, out);
    return new DataInputDeserializer(out.getCopyOfBuffer());
  }

  @SuppressWarnings("unchecked") // The functions have different output types.
  private static TypeSerializer<Object> serializerOf(TransactionFunction<?, ?>... functions) {
    Configuration noKryo = new Configuration().set(PipelineOptions.GENERIC_TYPES, false);
    return (TypeSerializer<Object>)
        TaggedType.ofOutputs(List.of(functions))
            .createSerializer(new ExecutionConfig(noKryo).getSerializerConfig());
  }
}
