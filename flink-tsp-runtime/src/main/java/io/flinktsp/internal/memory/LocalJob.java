package io.flinktsp.internal.memory;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.ShardInputSerializer;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Router;
import io.flinktsp.internal.shard.Emitter;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.shard.ShardDriver;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.DirectAccess;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** One router per input and one shard, wired together on the calling thread. */
public final class LocalJob implements AutoCloseable {
  private final Definition definition;
  private final SerializerConfig config;
  private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final Serializers serializers;
  private final Catalog catalog;
  private final MemoryStore store;
  private final ShardInputSerializer network;
  private final List<TypeSerializer<Object>> outputSerializers = new ArrayList<>();
  private final List<List<Object>> outputs = new ArrayList<>();
  private final Queue<ShardInput> inFlight = new ArrayDeque<>();
  private final List<Router> routers = new ArrayList<>();
  private final LocalMerger merger;
  private @Nullable ShardDriver driver;
  private long watermark = Long.MIN_VALUE;
  private int lastInput;
  private long clock;

  public LocalJob(Definition definition, SerializerConfig config) {
    this.config = config;
    this.definition = definition;
    serializers = new Serializers(definition, config);
    catalog = serializers.catalog();
    store = new MemoryStore(definition, serializers);
    network = ShardInputSerializer.of(definition, config);
    merger = new LocalMerger(definition, config);
    for (int input = 0; input < definition.functions().size(); input++) {
      outputSerializers.add(serializers.outputs(input));
      outputs.add(new ArrayList<>());
    }
  }

  /** Opens the shard and the routers on whatever the store holds. */
  public void start() throws Exception {
    try {
      driver =
          ShardDriver.builder(definition, config, classLoader, store)
              .backlogBytes(definition.settings().memory().unreleasedBytesHere(1))
              .waveBytes(definition.settings().memory().waveBytesHere(1))
              .build(this::emit);
      driver.open();
      settle();
      for (int input = 0; input < outputs.size(); input++) {
        Definition copy = definition.copy(classLoader);
        routers.add(new Router(copy, serializers, input, 0, () -> clock++, inFlight::add));
        routers.get(input).open();
      }
    } catch (Exception e) {
      IOUtils.closeQuietly(this);
      throw e;
    }
  }

  public void send(int input, Object event, long timestamp) throws Exception {
    checkRunning();
    if (input != lastInput) {
      routers.get(lastInput).flush(); // So that ties across inputs keep the order of the calls.
      lastInput = input;
    }
    routers.get(input).accept(event, timestamp);
    deliver();
  }

  public void advance(long watermark) throws Exception {
    routers.forEach(router -> router.advance(watermark));
    deliver();
    driver().advance(watermark);
    this.watermark = Math.max(this.watermark, watermark);
    settle();
  }

  public void restart() throws Exception {
    routers.forEach(Router::flush);
    deliver();
    shard().save();
    close();
    merger.restart();
    start();
  }

  public List<?> outputs(int input) {
    return List.copyOf(outputs.get(input));
  }

  public List<?> stream(int index) {
    return merger.stream(index);
  }

  public void put(Table<?, ?> table, Object key, Object value) throws Exception {
    int index = Catalog.indexIn(definition.tables(), table);
    BoundTable bound = catalog.get(index);
    String violation = bound.violation(value);
    if (violation != null) {
      throw new IllegalArgumentException(
          "%s breaks an invariant of table '%s': %s".formatted(value, table.name(), violation));
    }
    Object held = bound.toStore(bound.copy(value), watermark == Long.MIN_VALUE ? 0 : watermark);
    shard().seed(index, key, requireNonNull(held));
  }

  public @Nullable Object find(Table<?, ?> table, Object key) throws Exception {
    int index = Catalog.indexIn(definition.tables(), table);
    BoundTable bound = catalog.get(index);
    Object value =
        bound.valueAt(
            new DirectAccess(bound, shard().table(index)).get(bound.rowKeyOf(key)), watermark);
    return value == null ? null : Wire.roundTrip(serializers.values(index), value);
  }

  @Override
  public void close() throws Exception {
    List<@Nullable AutoCloseable> parts = new ArrayList<>(routers);
    parts.add(driver);
    routers.clear();
    driver = null;
    IOUtils.closeAll(parts);
  }

  private void settle() throws Exception {
    driver().stepWhilePossible();
    merger.flush();
  }

  private void deliver() throws Exception {
    while (!inFlight.isEmpty()) {
      driver().accept(Wire.roundTrip(network, inFlight.remove()));
    }
    settle();
  }

  private void emit(int input, Object record, long timestamp) {
    if (input == Emitter.MERGER) {
      merger.send((MergerInput) record);
    } else {
      outputs.get(input).add(Wire.roundTrip(outputSerializers.get(input), record));
    }
  }

  private Shard shard() {
    return driver().shard();
  }

  private ShardDriver driver() {
    checkRunning();
    return requireNonNull(driver);
  }

  private void checkRunning() {
    if (driver == null) {
      throw new IllegalStateException("The test driver is closed");
    }
  }
}
