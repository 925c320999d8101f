package io.flinktsp.simulation;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Completion;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Observers;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.format.LoopSerializer;
import io.flinktsp.internal.format.MergerInputSerializer;
import io.flinktsp.internal.format.ShardInputSerializer;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.format.StoredValues;
import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Dispatcher;
import io.flinktsp.internal.route.HomePolicy;
import io.flinktsp.internal.route.Router;
import io.flinktsp.internal.shard.ShardDriver;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.Configuration;

/** Puts the runtime's parts together as its Flink operators do. Only this and Store make them. */
final class Wiring {
  private static final SerializerConfig CONFIG = new ExecutionConfig().getSerializerConfig();

  final Definition definition;
  final Serializers serializers;
  final Flows flows;
  final KeyGroups keyGroups;
  final TypeSerializer<ShardInput> routerEdge;
  final TypeSerializer<LoopMessage> loopEdge;
  final TypeSerializer<MergerInput> mergerEdge;
  final List<TypeSerializer<Object>> values;
  final List<StoredBundleSerializer> storedBundles;
  private final Catalog catalog;

  Wiring(
      List<Table<?, ?>> tables,
      List<TransactionFunction<?, ?>> functions,
      Observation observation,
      int keyGroups,
      Configuration chosen) {
    Configuration options = new Configuration(chosen).set(TspOptions.WORKERS, 1);
    Definition plain =
        Completion.of(
            observation.addTo(
                Definition.checked(
                    "simulation", tables, functions, Settings.of(options, options))));
    Observers observers = plain.observers();
    definition =
        new Definition(
            plain.name(),
            new Uncopied<>(plain.tables()),
            new Uncopied<>(plain.functions()),
            plain.settings(),
            new Observers(
                new Uncopied<>(observers.watched()),
                new Uncopied<>(observers.reads()),
                new Uncopied<>(observers.requestInputs()),
                observers.log()));
    serializers = new Serializers(definition, CONFIG);
    flows = new Flows(definition);
    this.keyGroups = new FlinkKeyGroups(keyGroups);
    routerEdge = ShardInputSerializer.of(definition, CONFIG);
    loopEdge = LoopSerializer.of(definition, CONFIG);
    mergerEdge = MergerInputSerializer.of(definition, CONFIG);
    values =
        IntStream.range(0, plain.tables().size())
            .mapToObj(table -> StoredValues.of(serializers, table))
            .toList();
    storedBundles =
        IntStream.range(0, plain.functions().size())
            .mapToObj(input -> new StoredBundleSerializer(serializers.events(input)))
            .toList();
    catalog = serializers.catalog();
  }

  Placement placement(int shards) {
    return new Placement(keyGroups, shards);
  }

  BoundTable table(int index) {
    return catalog.get(index);
  }

  RowKey rowKey(int table, Object key) {
    Object body = catalog.get(table).bodyOf(key);
    return new RowKey(RowKey.codeOf(key, body), body);
  }

  Consumer<ShardInput> dispatcher(int shards, HomePolicy policy, Post<ShardInput> post) {
    return shards == 1
        ? record -> post.send(0, record)
        : new Dispatcher(placement(shards), flows, policy, post);
  }

  Router openRouter(int input, int subtask, LongSupplier clockMicros, Consumer<ShardInput> out)
      throws Exception {
    Router router = new Router(definition, serializers, input, subtask, clockMicros, out);
    router.open();
    return router;
  }

  /** Begins a shard's driver. With several shards it sends to the others through the loop. */
  ShardDriver.Builder shard(Store store, Post<LoopMessage> loop) {
    ShardDriver.Builder builder =
        ShardDriver.builder(definition, CONFIG, Wiring.class.getClassLoader(), store);
    return store.shards == 1 ? builder : builder.peers(store.self, placement(store.shards), loop);
  }

  /**
   * A list that comes out of Java serialization as it went in. Every engine copies the tables and
   * functions for its threads, which would take most of a seed's time and is of no use with one.
   */
  private static final class Uncopied<T> extends AbstractList<T> implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final ThreadLocal<Queue<Object>> IN_TRANSIT =
        ThreadLocal.withInitial(ArrayDeque::new);

    private final transient List<T> items;

    Uncopied(List<T> items) {
      this.items = items;
    }

    @Override
    public T get(int index) {
      return items.get(index);
    }

    @Override
    public int size() {
      return items.size();
    }

    private Object writeReplace() {
      IN_TRANSIT.get().add(this);
      return this;
    }

    private Object readResolve() {
      return IN_TRANSIT.get().remove();
    }
  }
}
