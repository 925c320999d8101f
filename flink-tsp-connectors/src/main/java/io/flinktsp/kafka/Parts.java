package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The form of a record that is too large for its topic: several records with its key, an empty
 * value, and a piece of it in a header. So no consumer takes a piece for a value, or a tombstone
 * for the row's deletion, and one that knows the form can join them. An instance does that, on one
 * thread.
 */
final class Parts {
  static final String ID = "too-large.id";
  static final String INDEX = "too-large.index";
  static final String COUNT = "too-large.count";
  static final String DATA = "too-large.data";

  /** Present if the key is too large as well. It then leads the data, and the parts have none. */
  static final String KEY_BYTES = "too-large.key-bytes";

  /** Room for Kafka's framing and the other headers. */
  private static final int RESERVE_BYTES = 256;

  /** The pieces that have come of each record that is not yet whole, by their indexes. */
  private final Map<String, SortedMap<Integer, byte[]>> pieces = new HashMap<>();

  static List<ProducerRecord<byte[], byte[]>> of(
      ProducerRecord<byte[], byte[]> record, SizeLimit limit) {
    int room = (int) (limit.bytes() - limit.bytes() / 8) - RESERVE_BYTES;
    if (room < RESERVE_BYTES) {
      throw new IllegalStateException(
          "Topic '%s' takes records of %d bytes at most, which is too few to write one in parts. Raise max.message.bytes or max.request.size."
              .formatted(record.topic(), limit.bytes()));
    }
    byte[] key = requireNonNullElse(record.key(), new byte[0]);
    boolean keyIsData = key.length > room / 2;
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    if (keyIsData) {
      whole.writeBytes(key);
    }
    whole.writeBytes(requireNonNullElse(record.value(), new byte[0]));
    byte[] data = whole.toByteArray();
    int pieceBytes = keyIsData ? room : room - key.length;
    int count = Math.max(1, (data.length + pieceBytes - 1) / pieceBytes);
    UUID id = UUID.randomUUID();
    List<ProducerRecord<byte[], byte[]>> parts = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      ProducerRecord<byte[], byte[]> part =
          new ProducerRecord<>(record.topic(), keyIsData ? null : record.key(), new byte[0]);
      int from = index * pieceBytes;
      part.headers()
          .add(ID, text(id))
          .add(INDEX, text(index))
          .add(COUNT, text(count))
          .add(DATA, Arrays.copyOfRange(data, from, Math.min(data.length, from + pieceBytes)));
      if (keyIsData) {
        part.headers().add(KEY_BYTES, text(key.length));
      }
      parts.add(part);
    }
    return parts;
  }

  static boolean isPart(ConsumerRecord<?, ?> record) {
    return record.headers().lastHeader(DATA) != null;
  }

  /** Takes a part, in any order, and returns its record's value if no other is missing. */
  byte @Nullable [] join(ConsumerRecord<?, ?> part) {
    String id = new String(part.headers().lastHeader(ID).value(), UTF_8);
    SortedMap<Integer, byte[]> known = pieces.computeIfAbsent(id, first -> new TreeMap<>());
    known.put(number(part, INDEX), part.headers().lastHeader(DATA).value());
    if (known.size() < number(part, COUNT)) {
      return null;
    }
    pieces.remove(id);
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    known.values().forEach(whole::writeBytes);
    return Arrays.copyOfRange(whole.toByteArray(), number(part, KEY_BYTES), whole.size());
  }

  /** Forgets the records that are not yet whole. */
  void clear() {
    pieces.clear();
  }

  private static byte[] text(Object value) {
    return value.toString().getBytes(UTF_8);
  }

  private static int number(ConsumerRecord<?, ?> part, String name) {
    Header header = part.headers().lastHeader(name);
    return header == null ? 0 : Integer.parseInt(new String(header.value(), UTF_8));
  }
}
