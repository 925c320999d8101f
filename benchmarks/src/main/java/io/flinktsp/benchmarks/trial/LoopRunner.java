package io.flinktsp.benchmarks.trial;

import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import java.lang.ref.Reference;

/**
 * Runs a workload's plain loop on this thread, with no Flink. The meter times it as it does a job.
 */
final class LoopRunner {
  private LoopRunner() {}

  /** The loop is the serial replay, so it equals that. The other systems vouch for it in turn. */
  static <E extends Workload.Event> Measurement run(Requests<E> requests, Meter meter) {
    Workload.Serial<E> loop = requests.serial();
    Digest digest = new Digest();
    long next = 0;
    while (!meter.hasEnough()) {
      meter.sending(next, System.nanoTime());
      for (long end = next + requests.punctuationInterval(); next < end; next++) {
        digest.add(next, loop.apply(requests.get(next)));
      }
      meter.reached(0, next, System.nanoTime());
    }
    try {
      return new Measurement(
          meter.eventsPerSecond(),
          digest.events(),
          true,
          new HeapWatch().collect(),
          0,
          new Latencies());
    } finally {
      Reference.reachabilityFence(loop);
    }
  }
}
