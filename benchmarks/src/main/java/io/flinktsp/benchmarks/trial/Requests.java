package io.flinktsp.benchmarks.trial;

import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import io.flinktsp.examples.workloads.Workload;
import java.io.Serializable;

/**
 * A trial's input.
 *
 * @param fill how many events at the start are replaced by one deposit to each key in turn
 */
record Requests(StreamingLedger ledger, long fill) implements Serializable {
  Request get(long index) {
    Request request = ledger.event(index);
    return index < fill
        ? Request.deposit(index, index, index, request.units(), request.units())
        : request;
  }

  int punctuationInterval() {
    return ledger.knobs().punctuationInterval();
  }

  /** Returns the digest of running the first {@code events} events one at a time. */
  Digest replay(long events) {
    Workload.Serial<Request> serial = ledger.serial();
    Digest digest = new Digest();
    for (long index = 0; index < events; index++) {
      digest.add(index, serial.apply(get(index)));
    }
    return digest;
  }
}
