package io.flinktsp.kafka;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record that could not be made into events, with its bytes as they came.
 *
 * @param cause what is wrong with it, in at most {@link #MAX_CAUSE_CHARS} characters. It may quote
 *     the record.
 */
@SuppressWarnings("ArrayRecordComponent") // Flink has a serializer for byte[].
public record DeadLetter(
    String topic,
    int partition,
    long offset,
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<Header> headers,
    String cause) {
  /** The length at which a cause is cut off. */
  public static final int MAX_CAUSE_CHARS = 1000;

  /** One of the record's headers. */
  public record Header(String name, byte @Nullable [] value) {}

  /** Returns where the record is and what is wrong with it. */
  @Override
  public String toString() {
    return topic + ", partition " + partition + ", offset " + offset + ": " + cause;
  }
}
