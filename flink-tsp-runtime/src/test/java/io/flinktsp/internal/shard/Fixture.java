package io.flinktsp.internal.shard;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.memory.MemoryStore;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Router;
import io.flinktsp.internal.schedule.Schedule;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.configuration.Configuration;

/** A router and a shard for one function, with their parts laid open. */
final class Fixture {
  private static final SerializerConfig CONFIG = new ExecutionConfig().getSerializerConfig();

  final Definition definition;
  final Serializers serializers;
  final MemoryStore store;

  Fixture(Configuration options, TransactionFunction<?, ?>... functions) {
    options.set(TspOptions.WORKERS, 1);
    definition =
        Definition.checked(
            "fixture",
            List.of(Table.of("unused", Long.class, Long.class)),
            List.of(functions),
            Settings.of(options, options));
    serializers = new Serializers(definition, CONFIG);
    store = new MemoryStore(definition, serializers);
  }

  /** Opens a shard that drops its outcomes. */
  Shard open(ShardStore on, Backlog backlog) throws Exception {
    Engine engine =
        new Engine(definition, CONFIG, getClass().getClassLoader(), "fixture", on, Schedule::of);
    Shard shard =
        new Shard(definition, engine, new LocalWaves(engine, backlog), on, (input, out, at) -> {});
    shard.open();
    settle(shard);
    return shard;
  }

  /** Sends the numbers in a range, each as its own timestamp, through a new router. */
  void send(Shard shard, long from, long to) throws Exception {
    List<ShardInput> sent = new ArrayList<>();
    try (Router router = new Router(definition, serializers, 0, 0, () -> from, sent::add)) {
      for (long number = from; number < to; number++) {
        router.accept(number, number);
      }
      router.flush();
    }
    for (ShardInput input : sent) {
      shard.accept(input);
    }
  }

  static void settle(Shard shard) throws Exception {
    while (!shard.isSettled()) {
      shard.step();
    }
  }
}
