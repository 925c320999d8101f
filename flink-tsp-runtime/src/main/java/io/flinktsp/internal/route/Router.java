package io.flinktsp.internal.route;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TimestampGuard;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Places;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.HeapSizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns the events of one input subtask into bundles. Holds nothing that a snapshot needs.
 *
 * <p>It fills a bundle for each function of its stream. They leave together, under one {@link
 * Arrival} and with ordinals from one count, so events that tie keep their order across functions.
 */
public final class Router implements AutoCloseable {
  private static final int MAX_BUNDLE_SIZE = 1024;
  private static final int MAX_BUNDLE_KEYS = 16 * 1024;
  private static final long MAX_BUNDLE_BYTES = 1 << 20;

  /** With more shards than this their parts shrink, so that a router's memory does not grow. */
  private static final int MOST_PARTS = 16;

  /** How many shards' parts a bundle has room for. */
  private final int parts;

  private final Definition definition;
  private final Routing routing;
  private final int id;

  private final Settings.Time time;
  private final Activity activity = new Activity();
  private final LongSupplier clockMicros;

  private final List<Target> targets = new ArrayList<>();
  private final Map<Class<?>, Target> targetsByClass = new HashMap<>();

  /** The target of all events, or null if their classes decide. */
  private final @Nullable Target onlyTarget;

  /** How many transactions the bundles hold together. */
  private int unsent;

  private long watermark = Long.MIN_VALUE;
  private long lastMicros = Long.MIN_VALUE;

  /** Whether events have {@link #givenOrderKey}, whatever they declare. */
  private boolean ignoresOrderKeys;

  private long givenOrderKey;

  /** Makes a router for the stream of a single function. */
  public Router(
      Definition definition,
      Serializers serializers,
      int input,
      int subtask,
      LongSupplier clockMicros,
      Consumer<ShardInput> out) {
    this(definition, serializers, Routing.to(input), subtask, clockMicros, out);
  }

  /**
   * Makes a router, which is then {@linkplain #open opened}.
   *
   * @param definition a copy for this router alone
   */
  public Router(
      Definition definition,
      Serializers serializers,
      Routing routing,
      int subtask,
      LongSupplier clockMicros,
      Consumer<ShardInput> out) {
    this.definition = definition;
    this.routing = routing;
    parts = Math.min(MOST_PARTS, definition.settings().shards());
    this.id = subtask * definition.functions().size() + routing.first();

    this.time = definition.settings().time();
    this.clockMicros = clockMicros;
    // In arrival order, an order key could put an event before an earlier one of its partition.
    ignoresOrderKeys = time.byArrival();
    Flows flows = new Flows(definition);
    Catalog catalog = serializers.catalog();
    for (int input : routing.inputs()) {
      targets.add(
          new Target(
              input,
              new Declarer(
                  definition, flows, catalog, input, activity, new Places(definition, serializers)),
              serializers.eventCopier(input),
              serializers.heapSizes(definition.functions().get(input).eventType()),
              ReadRequests.before(out, definition.observers(), input)));
    }
    this.onlyTarget = routing.byClass() ? null : targets.get(0);
  }

  public void open() throws Exception {
    for (Target target : targets) {
      target.declarer.open();
    }
  }

  public Activity activity() {
    return activity;
  }

  /** Returns the timestamp that the event has from now on: its own, unless it is late and runs. */
  public long accept(Object event, long timestamp) throws Exception {
    if (event == null) {
      throw new IllegalArgumentException(
          "The input of function '" + routing.names(definition) + "' sent a null event");
    }
    Target target = onlyTarget != null ? onlyTarget : targetOf(event.getClass());
    Declarer declarer = target.declarer;
    UnaryOperator<Object> keeper = target.keeper;
    boolean postponed =
        timestamp <= watermark
            && timestamp != TimestampGuard.SET_ASIDE
            && time.runLateEvents()
            && watermark < Long.MAX_VALUE;
    try {
      if (!declarer.declare(
          event, postponed ? watermark + 1 : shown(timestamp), target.bundle.keys())) {
        return timestamp;
      }
    } catch (Exception e) {
      target.refuse(failed(target, event, timestamp, e));
      return timestamp;
    }
    if (timestamp == TimestampGuard.SET_ASIDE) {
      declarer.withdraw();
      target.refuse(Outcome.rejected(keeper.apply(event), shown(timestamp), Outcome.TOO_FAR_AHEAD));
    } else if (timestamp > watermark) {
      add(target, timestamp, keeper.apply(event));
    } else if (postponed) {
      add(target, watermark + 1, new LateEvent(keeper.apply(event), timestamp));
      return watermark + 1;
    } else {
      declarer.withdraw();
      target.refuse(Outcome.late(keeper.apply(event), timestamp));
    }
    return timestamp;
  }

  /** Gives all further events an order key, in place of their own. */
  public void orderBy(long orderKey) {
    ignoresOrderKeys = true;
    givenOrderKey = orderKey;
  }

  /** Sends all that was accepted, and takes whatever comes at or below the watermark for late. */
  public void advance(long watermark) {
    flush();
    this.watermark = Math.max(this.watermark, watermark);
  }

  /** Sends all that was accepted. Call before a barrier. */
  public void flush() {
    if (unsent == 0) {
      return;
    }
    unsent = 0;
    lastMicros = Math.max(lastMicros + 1, clockMicros.getAsLong());
    Arrival arrival = new Arrival(0, lastMicros, id);
    for (Target target : targets) {
      target.flush(arrival);
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(targets.stream().map(target -> target.declarer).toList());
  }

  private Outcome<Object, Object> failed(
      Target target, Object event, long timestamp, Exception exception) throws Exception {
    try {
      return Failures.outcomeOf(
          definition, target.input, target.keeper.apply(event), shown(timestamp), exception);
    } catch (Exception fatal) {
      Places.attach(fatal, target.declarer::describe);
      throw fatal;
    }
  }

  private Target targetOf(Class<?> eventClass) {
    Target target = targetsByClass.get(eventClass);
    if (target == null) {
      target = targets.get(routing.inputs().indexOf(routing.inputOf(definition, eventClass)));
      targetsByClass.put(eventClass, target);
    }
    return target;
  }

  private void add(Target target, long timestamp, Object event) {
    Bundle bundle = target.bundle;
    bundle.add(
        timestamp, ignoresOrderKeys ? givenOrderKey : target.declarer.orderKey(), unsent++, event);
    target.eventBytes +=
        target.sizes.applyAsLong(event instanceof LateEvent late ? late.event() : event);
    if (bundle.size() == parts * MAX_BUNDLE_SIZE
        || target.eventBytes >= MAX_BUNDLE_BYTES
        || bundle.keys().size() >= parts * MAX_BUNDLE_KEYS) {
      flush();
    }
  }

  /** An event that was set aside has lost its timestamp, and shows the present time. */
  private long shown(long timestamp) {
    return timestamp == TimestampGuard.SET_ASIDE
        ? TimeUnit.MICROSECONDS.toMillis(clockMicros.getAsLong())
        : timestamp;
  }

  /** What the router has for one function. */
  private static final class Target {
    final int input;
    final Declarer declarer;

    /**
     * Copies each event, with or without object reuse. Flink's own copy may be shallow, and
     * pre-process may hold on to what it was given.
     */
    final UnaryOperator<Object> keeper;

    final HeapSizes sizes;
    final Consumer<ShardInput> out;
    Bundle bundle;
    long eventBytes;

    Target(
        int input,
        Declarer declarer,
        UnaryOperator<Object> keeper,
        HeapSizes sizes,
        Consumer<ShardInput> out) {
      this.sizes = sizes;
      this.input = input;
      this.declarer = declarer;
      this.keeper = keeper;
      this.out = out;
      this.bundle = new Bundle(input, 0, 0);
    }

    void flush(Arrival arrival) {
      Bundle full = bundle;
      if (full.size() > 0) {
        // New arrays cost less than reused ones: storing into an old object takes a write barrier.
        bundle = new Bundle(input, full.size(), full.keys().size() + full.keys().size() / 8);
        Bundle sealed = full.seal(arrival);
        sealed.setEventBytes(eventBytes);
        eventBytes = 0;
        out.accept(sealed);
      }
    }

    /** Sends at once, as no watermark need ever follow. */
    void refuse(Outcome<Object, Object> outcome) {
      out.accept(new Refusal(input, outcome));
    }
  }
}
