package io.flinktsp.benchmarks.trial;

import java.io.Serializable;

/**
 * What one trial showed.
 *
 * @param events all events sent, warm-up included
 * @param checkpoints the number of periodic checkpoints that completed
 */
public record Measurement(
    double eventsPerSecond,
    long events,
    boolean matchesSerial,
    long liveHeapBytes,
    long checkpoints,
    Latencies latencies)
    implements Serializable {}
