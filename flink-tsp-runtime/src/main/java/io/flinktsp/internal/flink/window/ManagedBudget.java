package io.flinktsp.internal.flink.window;

import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.memory.MemoryReservationException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/** An operator's share of its slot's managed memory, reserved until it is closed. */
final class ManagedBudget implements AutoCloseable {
  private static final long LEAST_BYTES = 1 << 16;

  private final MemoryManager manager;
  private final long bytes;

  ManagedBudget(AbstractStreamOperator<?> operator, String name) throws MemoryReservationException {
    Environment environment = operator.getContainingTask().getEnvironment();
    manager = environment.getMemoryManager();
    double fraction =
        operator
            .getOperatorConfig()
            .getManagedMemoryFractionOperatorUseCaseOfSlot(
                ManagedMemoryUseCase.OPERATOR,
                environment.getJobConfiguration(),
                environment.getTaskManagerInfo().getConfiguration(),
                operator.getUserCodeClassloader());
    bytes = fraction > 0 ? manager.computeMemorySize(fraction) : 0;
    if (bytes < LEAST_BYTES) {
      throw new IllegalStateException(
          ("'%s' gets %d bytes of managed memory but needs at least %d. Raise %s, or the weight of"
                  + " OPERATOR in %s.")
              .formatted(
                  name,
                  bytes,
                  LEAST_BYTES,
                  TaskManagerOptions.MANAGED_MEMORY_SIZE.key(),
                  TaskManagerOptions.MANAGED_MEMORY_CONSUMER_WEIGHTS.key()));
    }
    manager.reserveMemory(this, bytes);
  }

  long bytes() {
    return bytes;
  }

  @Override
  public void close() {
    manager.releaseMemory(this, bytes);
  }
}
