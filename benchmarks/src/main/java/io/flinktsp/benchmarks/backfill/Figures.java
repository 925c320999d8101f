package io.flinktsp.benchmarks.backfill;

import java.io.Serializable;

/**
 * What one run measured.
 *
 * @param peakHeapBytes the most that any collection left
 * @param filledHeapBytes what a full collection left while every event was waiting
 * @param checkpoints how many began and completed during the drain
 * @param longestCheckpointMillis of all that began during the drain, or 0 if none did
 */
record Figures(
    long events,
    long fillNanos,
    long drainNanos,
    long peakHeapBytes,
    long filledHeapBytes,
    long checkpoints,
    long longestCheckpointMillis,
    boolean matchesSerial)
    implements Serializable {}
