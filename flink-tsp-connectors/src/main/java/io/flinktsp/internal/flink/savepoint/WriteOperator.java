package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.RowKey;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackendParametersImpl;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes a range of key groups. It restores them into a backend of its own, puts the new rows
 * beside them, and at the end of its input emits its index and the handle of what it wrote.
 */
final class WriteOperator extends AbstractStreamOperator<Tuple2<Integer, byte[]>>
    implements OneInputStreamOperator<Tuple2<Integer, byte[]>, Tuple2<Integer, byte[]>>,
        BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final RewritePlan plan;
  private final StateBackend backendType;
  private transient @Nullable StagingBackend staging;

  WriteOperator(RewritePlan plan, StateBackend backendType) {
    this.plan = plan;
    this.backendType = backendType;
  }

  /** Checkpointing can still be turned on after the job was checked. */
  @Override
  public void initializeState(StateInitializationContext context) {
    if (context.isRestored()) {
      throw new IllegalStateException(
          "A job that writes a savepoint cannot resume from a checkpoint. Run it again.");
    }
  }

  @Override
  public void open() throws Exception {
    KeyGroupRange groups =
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            plan.keyGroups(),
            getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(),
            index());
    SavepointFiles source = plan.openSource();
    StoredOperator stored =
        source == null || source.shardOf(plan.operator()).isEmpty()
            ? null
            : StoredOperator.of(source, plan.operator());
    Map<String, StateMetaInfoSnapshot> states = stored == null ? Map.of() : stored.statesOf(groups);
    staging =
        new StagingBackend(
            plan, restore(groups, stored == null ? List.of() : stored.handles(groups)), states);
    staging.open();
    LogReplay replay = plan.replay();
    if (replay != null) {
      staging.replay(replay, getUserCodeClassloader());
    }
  }

  @Override
  public void processElement(StreamRecord<Tuple2<Integer, byte[]>> row) throws Exception {
    requireNonNull(staging).put(row.getValue().f1);
  }

  @Override
  public void endInput() throws Exception {
    KeyedStateHandle written = requireNonNull(staging).write(getContainingTask().getCancelables());
    output.collect(
        new StreamRecord<>(Tuple2.of(index(), InstantiationUtil.serializeObject(written))));
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(staging, super::close);
  }

  private CheckpointableKeyedStateBackend<RowKey> restore(
      KeyGroupRange groups, List<KeyedStateHandle> handles) throws Exception {
    Environment env = getContainingTask().getEnvironment();
    return backendType.createKeyedStateBackend(
        new KeyedStateBackendParametersImpl<>(
            env,
            env.getJobID(),
            "rewrite_" + getOperatorID() + "_" + index(),
            RewritePlan.KEYS,
            plan.keyGroups(),
            groups,
            env.getTaskKvStateRegistry(),
            TtlTimeProvider.DEFAULT,
            getMetricGroup(),
            handles,
            getContainingTask().getCancelables()));
  }

  private int index() {
    return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
  }
}
