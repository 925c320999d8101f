package io.flinktsp.internal.route;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TimestampGuard;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.ShardInput;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

/** Turns the events of one input subtask into bundles. Holds nothing that a snapshot needs. */
public final class Router implements AutoCloseable {
  private static final int MAX_BUNDLE_SIZE = 1024;
  private static final int MAX_BUNDLE_KEYS = 16 * 1024;

  private final Definition definition;
  private final int input;
  private final int id;

  private final Settings.Time time;
  private final Declarer declarer;

  /**
   * Copies each event, with or without object reuse. Flink's own copy may be shallow, and
   * pre-process may hold on to what it was given.
   */
  private final UnaryOperator<Object> keeper;

  private final LongSupplier clockMicros;
  private final Consumer<ShardInput> out;

  private Bundle bundle;
  private long watermark = Long.MIN_VALUE;
  private long lastMicros = Long.MIN_VALUE;

  /**
   * Makes a router, which is then {@linkplain #open opened}.
   *
   * @param definition a copy for this router alone
   */
  public Router(
      Definition definition,
      Serializers serializers,
      int input,
      int subtask,
      LongSupplier clockMicros,
      Consumer<ShardInput> out) {
    this.definition = definition;
    this.input = input;
    this.id = subtask * definition.functions().size() + input;

    this.time = definition.settings().time();
    this.declarer =
        new Declarer(
            definition, new Flows(definition), serializers.catalog(), input, new Activity());
    this.keeper = serializers.eventCopier(input);
    this.clockMicros = clockMicros;
    this.out = ReadRequests.before(out, definition.observers(), input);
    this.bundle = new Bundle(input, 0, 0);
  }

  public void open() throws Exception {
    declarer.open();
  }

  public Activity activity() {
    return declarer.activity();
  }

  /** Returns the timestamp that the event has from now on: its own, unless it is late and runs. */
  public long accept(Object event, long timestamp) throws Exception {
    if (event == null) {
      throw new IllegalArgumentException(
          "The input of function '"
              + definition.functions().get(input).name()
              + "' sent a null event");
    }
    boolean postponed =
        timestamp <= watermark
            && timestamp != TimestampGuard.SET_ASIDE
            && time.runLateEvents()
            && watermark < Long.MAX_VALUE;
    try {
      if (!declarer.declare(event, postponed ? watermark + 1 : shown(timestamp), bundle.keys())) {
        return timestamp;
      }
    } catch (Exception e) {
      refuse(Failures.outcomeOf(definition, input, keeper.apply(event), shown(timestamp), e));
      return timestamp;
    }
    if (timestamp == TimestampGuard.SET_ASIDE) {
      declarer.withdraw();
      refuse(Outcome.rejected(keeper.apply(event), shown(timestamp), Outcome.TOO_FAR_AHEAD));
    } else if (timestamp > watermark) {
      add(timestamp, keeper.apply(event));
    } else if (postponed) {
      add(watermark + 1, new LateEvent(keeper.apply(event), timestamp));
      return watermark + 1;
    } else {
      declarer.withdraw();
      refuse(Outcome.late(keeper.apply(event), timestamp));
    }
    return timestamp;
  }

  /** Sends all that was accepted, and takes whatever comes at or below the watermark for late. */
  public void advance(long watermark) {
    flush();
    this.watermark = Math.max(this.watermark, watermark);
  }

  /** Sends all that was accepted. Call before a barrier. */
  public void flush() {
    if (bundle.size() == 0) {
      return;
    }
    Bundle full = bundle;
    // New arrays cost less than reused ones: storing into an old object takes a write barrier.
    bundle = new Bundle(input, full.size(), full.keys().size() + full.keys().size() / 8);
    lastMicros = Math.max(lastMicros + 1, clockMicros.getAsLong());
    out.accept(full.seal(new Arrival(0, lastMicros, id)));
  }

  @Override
  public void close() throws Exception {
    declarer.close();
  }

  private void add(long timestamp, Object event) {
    // In arrival order, an order key could put an event before an earlier one of its partition.
    bundle.add(timestamp, time.byArrival() ? 0 : declarer.orderKey(), event);
    if (bundle.size() == MAX_BUNDLE_SIZE || bundle.keys().size() >= MAX_BUNDLE_KEYS) {
      flush();
    }
  }

  /** An event that was set aside has lost its timestamp, and shows the present time. */
  private long shown(long timestamp) {
    return timestamp == TimestampGuard.SET_ASIDE
        ? TimeUnit.MICROSECONDS.toMillis(clockMicros.getAsLong())
        : timestamp;
  }

  /** Sends at once, as no watermark need ever follow. */
  private void refuse(Outcome<Object, Object> outcome) {
    out.accept(new Refusal(input, outcome));
  }
}
