package io.flinktsp.simulation;

/** What travels in a channel. */
sealed interface Item {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Data(byte[] bytes) implements Item {}

  record Watermark(long timestamp) implements Item {}

  record Barrier(long checkpoint) implements Item {}

  /** Says that the sender will send no barrier for the checkpoint. */
  record Cancel(long checkpoint) implements Item {}

  /** Flink gives barriers and cancel markers buffers of their own, so they never wait for room. */
  default boolean needsRoom() {
    return this instanceof Data || this instanceof Watermark;
  }
}
