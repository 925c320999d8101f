package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Change;
import java.util.Arrays;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The two halves of a change's record. The key comes first, as it picks the sink's subtask. */
final class ChangeRecords {
  private ChangeRecords() {}

  /** Returns the changes with their keys' bytes, such that one subtask gets all of a key's. */
  static <K, V> DataStream<Tuple2<byte[], Change<K, V>>> byKey(
      DataStream<Change<K, V>> changes, SerializationSchema<K> keys, String topic) {
    TypeInformation<Tuple2<byte[], Change<K, V>>> type =
        Types.TUPLE(Types.PRIMITIVE_ARRAY(Types.BYTE), changes.getType());
    return changes
        .map(new AddKey<K, V>(keys), type)
        .name("Keys of " + topic)
        .uid("tsp/kafka/keys/" + topic)
        .forceNonParallel()
        .keyBy(keyed -> Arrays.hashCode(keyed.f0), Types.INT);
  }

  private static final class AddKey<K, V>
      extends RichMapFunction<Change<K, V>, Tuple2<byte[], Change<K, V>>> {
    private static final long serialVersionUID = 1L;

    private final SerializationSchema<K> keys;

    AddKey(SerializationSchema<K> keys) {
      this.keys = requireNonNull(keys, "keys");
    }

    @Override
    public void open(OpenContext context) throws Exception {
      keys.open(new SchemaContext(getRuntimeContext()));
    }

    @Override
    public Tuple2<byte[], Change<K, V>> map(Change<K, V> change) {
      byte[] key = keys.serialize(change.key());
      return Tuple2.of(requireNonNull(key, "The key schema returned null"), change);
    }
  }

  /** Writes the row's new value, or a tombstone if it was deleted. */
  static final class AddValue<K, V> implements Encoder<Tuple2<byte[], Change<K, V>>> {
    private static final long serialVersionUID = 1L;

    private final String topic;
    private final SerializationSchema<V> values;

    AddValue(String topic, SerializationSchema<V> values) {
      this.topic = topic;
      this.values = requireNonNull(values, "values");
    }

    @Override
    public void open(SerializationSchema.InitializationContext context) throws Exception {
      values.open(context);
    }

    @Override
    public ProducerRecord<byte[], byte[]> encode(
        Tuple2<byte[], Change<K, V>> keyed, SizeLimit limit) {
      V after = keyed.f1.after();
      byte[] value =
          after == null
              ? null
              : requireNonNull(
                  values.serialize(after),
                  "The value schema returned null, which would delete a row that exists");
      return new ProducerRecord<>(topic, keyed.f0, value);
    }
  }
}
