package io.flinktsp.benchmarks.trial;

import io.flinktsp.examples.workloads.Cost;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;

/**
 * One run of one system on one case.
 *
 * @param warmUp the most that it takes; it ends sooner once the JVM has done compiling
 * @param rate the events to send each second, or 0 for as many as the system takes
 * @param settings Flink settings, which override the trial's own
 */
public record Trial(
    Case ledgerCase,
    Contender system,
    int parallelism,
    Cost cost,
    Duration warmUp,
    Duration measured,
    double rate,
    Map<String, String> settings)
    implements Serializable {}
