package io.flinktsp.benchmarks.tpcc;

import io.flinktsp.examples.tpcc.Request;
import io.flinktsp.examples.workloads.Workload;
import org.jspecify.annotations.Nullable;

/** One step. The first steps each load a part of the population, and have no request. */
public record Call(long index, @Nullable Request request) implements Workload.Event {}
