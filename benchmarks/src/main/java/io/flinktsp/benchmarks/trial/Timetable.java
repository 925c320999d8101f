package io.flinktsp.benchmarks.trial;

/** When each event from {@code firstIndex} on is due to be sent, however far behind the job is. */
record Timetable(long firstIndex, long startNanos, double nanosPerEvent, int punctuationInterval) {
  long dueNanos(long index) {
    return startNanos + (long) ((index - firstIndex) * nanosPerEvent);
  }

  /** Returns when the watermark that releases an event is due: with the last event before it. */
  long watermarkDueNanos(long index) {
    return dueNanos(index - index % punctuationInterval + punctuationInterval - 1);
  }

  /** Returns the index of the first event that is not due yet. */
  long firstNotDue(long nowNanos) {
    return firstIndex + (long) ((nowNanos - startNanos) / nanosPerEvent) + 1;
  }
}
