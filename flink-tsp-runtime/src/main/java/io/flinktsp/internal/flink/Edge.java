package io.flinktsp.internal.flink;

import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.streaming.api.graph.NonChainedOutput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * The network edge by which one of our operators reaches the next, as it was really deployed.
 * Overrides, the autoscaler and the adaptive scheduler all change counts after the job is built.
 */
final class Edge {
  private final ResultPartitionWriter writer;

  private Edge(ResultPartitionWriter writer) {
    this.writer = writer;
  }

  /** Returns the {@link AddressPartitioner} edge of the operator's main output, or null. */
  static @Nullable Edge of(AbstractStreamOperator<?> operator) {
    return of(operator, null);
  }

  /** The same for the side output with this tag. */
  static @Nullable Edge of(AbstractStreamOperator<?> operator, @Nullable OutputTag<?> tag) {
    List<NonChainedOutput> outputs =
        operator
            .getContainingTask()
            .getConfiguration()
            .getVertexNonChainedOutputs(operator.getUserCodeClassloader());
    for (int i = 0; i < outputs.size(); i++) {
      if (outputs.get(i).getSourceNodeId() == operator.getOperatorConfig().getVertexID()
          && Objects.equals(outputs.get(i).getOutputTag(), tag)
          && outputs.get(i).getPartitioner() instanceof AddressPartitioner) {
        return new Edge(operator.getContainingTask().getEnvironment().getWriter(i));
      }
    }
    return null;
  }

  int receivers() {
    return writer.getNumberOfSubpartitions();
  }

  int receiverKeyGroups() {
    return writer.getNumTargetKeyGroups();
  }

  /** Sends what is buffered, whatever the job's buffer timeout, and leaves other outputs alone. */
  void flush() {
    writer.flushAll();
  }

  void flush(int receiver) {
    writer.flush(receiver);
  }
}
