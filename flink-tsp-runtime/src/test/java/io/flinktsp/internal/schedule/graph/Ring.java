package io.flinktsp.internal.schedule.graph;

import io.flinktsp.internal.coprocessor.WorkerPlacement;
import java.util.stream.IntStream;

/** Workers whose neighbours are those that follow. A chain's home is its number. */
record Ring(int workers, boolean sharing) implements WorkerPlacement {
  Participants toParticipants() {
    return new Participants(workers, this, chain -> chain);
  }

  @Override
  public int homeOf(int rowHash) {
    return rowHash % workers;
  }

  @Override
  public int[] neighboursOf(int worker) {
    return IntStream.range(1, workers).map(step -> (worker + step) % workers).toArray();
  }

  @Override
  public boolean mayHelp(int worker, int home) {
    return sharing;
  }
}
