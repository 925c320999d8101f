package io.flinktsp.internal.schedule.graph;

import io.flinktsp.api.TspOptions;
import java.util.concurrent.atomic.AtomicInteger;

/** One graph on its way through the workers. */
public final class Pass {
  final Units units;
  final Exploration exploration;
  final AtomicInteger unfinished;

  public Pass(Units units, TspOptions.Exploration kind, Participants participants) {
    this.units = units;
    exploration = Exploration.of(kind, units.dag(), participants);
    unfinished = new AtomicInteger(units.dag().size());
  }
}
