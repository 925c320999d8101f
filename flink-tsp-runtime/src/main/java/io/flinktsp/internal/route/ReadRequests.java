package io.flinktsp.internal.route;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.internal.definition.Observers;
import io.flinktsp.internal.definition.Periods;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.order.ReadRequest;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.ShardInput;
import java.util.function.Consumer;

/** Stands behind a router and makes {@link ReadRequest}s of its bundles, at no cost per event. */
final class ReadRequests {
  private static final int MAX_ID_LENGTH = 1024;

  private ReadRequests() {}

  /** Returns where a router of this input sends its records. */
  static Consumer<ShardInput> before(Consumer<ShardInput> out, Observers observers, int input) {
    int requested = observers.requestInputs().indexOf(input);
    if (requested >= 0) {
      String read = observers.read(requested).name();
      return record -> request(read, record, out);
    }
    Consumer<ShardInput> all = out;
    for (ConsistentRead<?> read : observers.reads()) {
      if (read.period().isPresent()) {
        Periods periods = Periods.of(read);
        all = all.andThen(record -> markPeriods(read.name(), periods, record, out));
      }
    }
    return all;
  }

  private static void request(String read, ShardInput record, Consumer<ShardInput> out) {
    if (record instanceof Refusal refusal) {
      Outcome<Object, Object> outcome = refusal.outcome();
      ReadPoint point = new ReadPoint(read, (String) outcome.event(), outcome.timestamp());
      out.accept(
          new ReadRequest(
              record.input(), point, outcome.isLate() ? Reading.LATE : outcome.reason()));
      return;
    }
    Bundle bundle = (Bundle) record;
    for (int index = 0; index < bundle.size(); index++) {
      out.accept(requestOf(read, bundle, index));
    }
  }

  private static ReadRequest requestOf(String read, Bundle bundle, int index) {
    // A late event may run at a later time, but a read at a later time answers another question.
    if (bundle.event(index) instanceof LateEvent late) {
      return new ReadRequest(
          bundle.input(),
          new ReadPoint(read, (String) late.event(), late.timestamp()),
          Reading.LATE);
    }
    String id = (String) bundle.event(index);
    return new ReadRequest(
        bundle.input(),
        new ReadPoint(read, id, bundle.timestamp(index)),
        id.length() <= MAX_ID_LENGTH
            ? null
            : "The request's id has %d characters, but the limit is %d"
                .formatted(id.length(), MAX_ID_LENGTH));
  }

  /** Sends the last timestamp that the bundle, which is sorted, has in each period. */
  private static void markPeriods(
      String read, Periods periods, ShardInput record, Consumer<ShardInput> out) {
    if (record instanceof Bundle bundle) {
      for (int from = 0; from < bundle.size(); ) {
        from = bundle.countUpTo(periods.endOf(bundle.timestamp(from)));
        out.accept(
            new ReadRequest(
                bundle.input(), new ReadPoint(read, null, bundle.timestamp(from - 1)), null));
      }
    }
  }
}
