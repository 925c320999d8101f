package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.store.SpillFile;
import java.nio.file.Path;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/** What an operator's TaskManager offers for the budgets of memory. */
final class TaskMemory {
  private TaskMemory() {}

  /** Returns how many slots share the heap. */
  static int slots(AbstractStreamOperator<?> operator) {
    return operator
        .getRuntimeContext()
        .getTaskManagerRuntimeInfo()
        .getConfiguration()
        .get(TaskManagerOptions.NUM_TASK_SLOTS);
  }

  static SpillFile spillFile(AbstractStreamOperator<?> operator, Settings settings) {
    return new SpillFile(
        settings.memory().spillBytesHere(slots(operator)),
        Path.of(operator.getRuntimeContext().getTaskManagerRuntimeInfo().getTmpDirectories()[0]));
  }

  /** A MiniCluster has several TaskManagers in one JVM, and only its metrics tell them apart. */
  static String nameOfJobHere(AbstractStreamOperator<?> operator) {
    return operator.getRuntimeContext().getJobInfo().getJobId()
        + "/"
        + operator.getMetricGroup().getAllVariables().get("<tm_id>");
  }
}
