package io.flinktsp.internal.flink;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.flink.Topology.RoutedStream;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What lies between a router and its sources, as far as the job's graph tells while it is built.
 */
final class Upstream {
  private static final Logger LOG = LoggerFactory.getLogger(Upstream.class);

  private final int defaultParallelism;
  private final IdentityHashMap<Transformation<?>, Integer> merges = new IdentityHashMap<>();

  private Upstream(DataStream<?> stream) {
    defaultParallelism = stream.getExecutionEnvironment().getParallelism();
  }

  /**
   * Returns the most places, on any path to a router of the stream, at which Flink makes one
   * watermark of those of several subtasks.
   */
  static int merges(DataStream<?> stream) {
    return new Upstream(stream).mergesUpTo(stream.getTransformation());
  }

  /** A router sees the back pressure of its own task only. */
  static void warnOfHiddenBackPressure(Definition definition, RoutedStream input) {
    if (definition.settings().time().quietWaitMillis() != null
        && !definition.settings().time().byArrival()
        && !new Upstream(input.stream()).isOneTask(input.stream())) {
      LOG.warn(
          "Input '{}' of '{}' is not chained to its source, so back pressure that stops the source"
              + " looks like silence. If that outlasts {}, the events that follow may be late."
              + " Attach the stream before any shuffle or union, or make the wait longer than any"
              + " such stall.",
          input.routing().names(definition),
          definition.name(),
          TspOptions.QUIET_WAIT.key());
    }
  }

  private boolean isOneTask(DataStream<?> stream) {
    return stream.getExecutionEnvironment().isChainingEnabled()
        && stream.getTransformation().getTransitivePredecessors().stream()
            .allMatch(step -> step.getInputs().size() <= 1 && !shuffles(step));
  }

  private int mergesUpTo(Transformation<?> step) {
    Integer known = merges.get(step);
    if (known == null) {
      List<Transformation<?>> inputs = step.getInputs();
      boolean isMerge = inputs.size() > 1 || (shuffles(step) && parallelismOf(inputs.get(0)) > 1);
      known = inputs.stream().mapToInt(this::mergesUpTo).max().orElse(0) + (isMerge ? 1 : 0);
      merges.put(step, known);
    }
    return known;
  }

  private boolean shuffles(Transformation<?> step) {
    if (step instanceof PartitionTransformation<?> partition) {
      return !(partition.getPartitioner() instanceof ForwardPartitioner);
    }
    // Flink rebalances between operators of different parallelism, unless told how to partition.
    return step.getInputs().stream()
        .anyMatch(
            input ->
                !(input instanceof PartitionTransformation)
                    && parallelismOf(input) != parallelismOf(step));
  }

  private int parallelismOf(Transformation<?> step) {
    return step.getParallelism() > 0 ? step.getParallelism() : defaultParallelism;
  }
}
