package io.flinktsp.benchmarks.engine;

import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Knobs;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Workloads;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Transactions a second, from pre-process to the outcome. A wrong result fails the trial. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class EngineBenchmark {
  @Param public Workloads workload;
  @Param public Workload.Style style;
  @Param public Scheme scheme;

  @Param("2")
  public int workers;

  @Param("2")
  public int partitions;

  /** The {@link Cost} of an operation. */
  @Param("0")
  public int steps;

  private Rig<?> rig;

  @Setup
  public void setUp() throws Exception {
    Knobs knobs = workload.defaults().cost(new Cost(steps)).partitions(partitions).build();
    rig = new Rig<>(workload.create(knobs), style, scheme, workers);
  }

  @Benchmark
  @OperationsPerInvocation(Rig.BATCH)
  public void transactions() throws Exception {
    rig.runBatch();
  }

  @TearDown
  public void check() throws Exception {
    rig.close();
    if (scheme != Scheme.NO_LOCK && !rig.matchesSerial()) {
      throw new IllegalStateException(scheme + " did not give the serial result on " + workload);
    }
  }
}
