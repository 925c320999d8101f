package io.flinktsp.internal.order;

import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Reckons what bundles take on the heap, from the serialized size of a sample of their events. */
final class Weigher {
  private static final int TRANSACTIONS_PER_SAMPLE = 256;
  private static final int BUNDLE_BYTES = 320;
  private static final int TRANSACTION_BYTES = 32;
  private static final int KEY_BYTES = 16;
  private static final int KEY_BODY_BYTES = 64;
  private static final int DECLARED_ROWS_BYTES = 128;
  private static final int OBJECT_BYTES = 24;

  private final List<TypeSerializer<Object>> events;
  private final long[] eventBytes;
  private final long[] untilSample;

  Weigher(List<TypeSerializer<Object>> events) {
    this.events = events;
    eventBytes = new long[events.size()];
    untilSample = new long[events.size()];
  }

  long bytesOf(Bundle bundle) throws IOException {
    int input = bundle.input();
    untilSample[input] -= bundle.size();
    if (untilSample[input] < 0) {
      sample(bundle);
    }
    DeclaredKeys keys = bundle.keys();
    return BUNDLE_BYTES
        + bundle.size() * (TRANSACTION_BYTES + eventBytes[input])
        + (long) keys.size()
            * (KEY_BYTES
                + (keys.hasBodies() ? KEY_BODY_BYTES : 0)
                + (keys.hasRows() ? DECLARED_ROWS_BYTES : 0));
  }

  private void sample(Bundle bundle) throws IOException {
    int input = bundle.input();
    for (int index = 0; index < bundle.size(); index++) {
      Object held = bundle.event(index);
      if (!(held instanceof Stub)) {
        DataOutputSerializer out = new DataOutputSerializer(128);
        events.get(input).serialize(held instanceof LateEvent late ? late.event() : held, out);
        // Objects take about twice their bytes, with their headers and references.
        long bytes = OBJECT_BYTES + 2L * out.length();
        eventBytes[input] = eventBytes[input] == 0 ? bytes : (3 * eventBytes[input] + bytes) / 4;
        untilSample[input] = TRANSACTIONS_PER_SAMPLE;
        return;
      }
    }
  }
}
