package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.schedule.Schedule;
import io.flinktsp.internal.shard.Engine;
import io.flinktsp.internal.shard.Replay;
import io.flinktsp.internal.shard.ShardStore;
import java.util.UUID;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.runtime.state.KeyedStateBackend;

/** Sets up a {@link Replay} on a keyed state backend that holds all of an operator's key groups. */
public final class Replays {
  private Replays() {}

  public static Replay on(
      KeyedStateBackend<RowKey> backend,
      int keyGroups,
      Definition definition,
      SerializerConfig config,
      ClassLoader classLoader)
      throws Exception {
    Serializers serializers = new Serializers(definition, config);
    ShardStore store =
        new KeyedStore(
            new KeyedScope(backend, new FlinkKeyGroups(keyGroups)), definition, serializers, 1);
    Engine engine =
        new Engine(
            definition, config, classLoader, UUID.randomUUID().toString(), store, Schedule::of);
    return new Replay(definition, serializers, engine, store);
  }
}
