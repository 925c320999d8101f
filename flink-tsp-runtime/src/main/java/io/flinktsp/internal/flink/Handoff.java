package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.HandedBundle;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.order.Weigher;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Lets the routers in a shard's JVM give it their bundles as objects. Flink would serialize them
 * even there. A token goes by the usual edge, so order, barriers and back pressure are unchanged.
 */
final class Handoff implements AutoCloseable {
  private static final Map<String, Handoff> OPEN = new ConcurrentHashMap<>();

  /** A channel has up to ten buffers of 32 KiB, and so stands for up to 5 MiB. */
  private static final int BYTES_PER_PADDING = 16;

  private final String name;
  private final Map<Long, Bundle> bundles = new ConcurrentHashMap<>();

  /** It starts anywhere, so that no other handoff's ticket is taken for one of these. */
  private final AtomicLong tickets = new AtomicLong(ThreadLocalRandom.current().nextLong());

  /** Written by the shard's thread alone. */
  private long transactions;

  Handoff(String name) {
    this.name = name;
  }

  /** Returns what a shard is known by to the operators of its TaskManager. All restart together. */
  static String nameOf(AbstractStreamOperator<?> operator, Definition definition, int shard) {
    return "%s/%d/%d/%s"
        .formatted(
            TaskMemory.nameOfJobHere(operator),
            operator.getRuntimeContext().getTaskInfo().getAttemptNumber(),
            shard,
            definition.name());
  }

  /** Returns a post that hands a router's bundles to those of so many shards that are here. */
  static Post<ShardInput> before(
      Post<ShardInput> edge,
      AbstractStreamOperator<?> router,
      Definition definition,
      int shards,
      Weigher weigher) {
    List<String> names =
        IntStream.range(0, shards).mapToObj(shard -> nameOf(router, definition, shard)).toList();
    return (shard, record) -> {
      Handoff here = OPEN.get(names.get(shard));
      edge.send(
          shard,
          here != null && record instanceof Bundle bundle
              ? here.put(bundle, weigher.bytesOf(bundle))
              : record);
    };
  }

  void open() {
    OPEN.put(name, this);
  }

  Bundle take(HandedBundle token) {
    Bundle bundle = bundles.remove(token.ticket());
    if (bundle == null) {
      throw new IllegalStateException(
          "A router has handed its events to a shard that was being stopped. A restart mends that.");
    }
    transactions += bundle.size();
    return bundle;
  }

  /** Returns how many transactions and stubs have come this way. */
  long transactions() {
    return transactions;
  }

  @Override
  public void close() {
    OPEN.remove(name, this);
  }

  private HandedBundle put(Bundle bundle, long bytes) {
    long ticket = tickets.getAndIncrement();
    bundles.put(ticket, bundle);
    return new HandedBundle(
        bundle.input(), ticket, (int) Math.min(Integer.MAX_VALUE / 2, bytes / BYTES_PER_PADDING));
  }
}
