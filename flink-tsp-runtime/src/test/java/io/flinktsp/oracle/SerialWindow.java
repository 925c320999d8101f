package io.flinktsp.oracle;

import io.flinktsp.api.Outcome;
import java.util.List;
import java.util.stream.Stream;

/**
 * The serial executor's sliding window: all tuples ever appended, and the range of them that shows.
 * Immutable.
 */
record SerialWindow(List<Long> tuples, List<Long> timestamps, int from, int to) {
  static final SerialWindow EMPTY = new SerialWindow(List.of(), List.of(), 0, 0);

  SerialWindow append(Flow flow, long tuple, long now) throws Scratch.Stop {
    List<Long> all = Stream.concat(tuples.stream(), Stream.of(tuple)).toList();
    List<Long> times = Stream.concat(timestamps.stream(), Stream.of(now)).toList();
    int newTo = all.size() / flow.windowSlide() * flow.windowSlide();
    int newFrom = Math.max(0, newTo - flow.windowSize());
    if (flow.windowByTime()) {
      long end = Math.floorDiv(now, flow.windowSlide()) * flow.windowSlide();
      newTo = (int) times.stream().filter(time -> time < end).count();
      newFrom = (int) times.stream().filter(time -> time < end - flow.windowSize()).count();
    }
    if ((newFrom > from || newTo > to)
        && Flow.slidesBadly(all.subList(to, newTo), all.subList(from, newFrom))) {
      throw new Scratch.Stop(Outcome.Status.REJECTED, Flow.SLID_BADLY);
    }
    return new SerialWindow(all, times, newFrom, newTo);
  }

  List<Long> contents() {
    return tuples.subList(from, to);
  }
}
