package io.flinktsp.internal.flink;

import io.flinktsp.internal.shard.Inbox;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a tail finds the queue of the shard beside it. Job, index and attempt would not tell two
 * operators or two runs apart, so each queue has a random name, which the shard sends to its tail.
 *
 * <p>A queue needs no limit. A shard cannot end a round until its loans are back, so it is never
 * more than one round's rows ahead of the shard that it lends to.
 */
final class Inboxes {
  private static final Map<UUID, Inbox> OPEN = new ConcurrentHashMap<>();

  private Inboxes() {}

  static UUID register(Inbox inbox) {
    UUID id = UUID.randomUUID();
    OPEN.put(id, inbox);
    return id;
  }

  static @Nullable Inbox find(UUID id) {
    return OPEN.get(id);
  }

  static void remove(UUID id) {
    OPEN.remove(id);
  }
}
