package io.flinktsp.internal.schedule.graph;

import io.flinktsp.internal.coprocessor.Seating;
import java.util.stream.IntStream;

/** Seats whose neighbours are those that follow. A chain's home is its number. */
record Ring(int seats, boolean sharing) implements Seating {
  Seats toSeats() {
    return new Seats(seats, this, chain -> chain);
  }

  @Override
  public int homeOf(int rowHash) {
    return rowHash % seats;
  }

  @Override
  public int[] neighboursOf(int seat) {
    return IntStream.range(1, seats).map(step -> (seat + step) % seats).toArray();
  }

  @Override
  public boolean mayHelp(int seat, int home) {
    return sharing;
  }
}
