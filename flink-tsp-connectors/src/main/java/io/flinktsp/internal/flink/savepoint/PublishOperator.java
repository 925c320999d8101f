package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.internal.flink.ShardStates;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.CheckpointMetadataOutputStream;
import org.apache.flink.runtime.state.CheckpointStorageLocation;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.InstantiationUtil;

/**
 * Copies the other operators' state, and then writes the metadata. Only that makes the folder a
 * savepoint, so a job that fails anywhere leaves none.
 */
final class PublishOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Tuple2<Integer, byte[]>, Void>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final RewritePlan plan;

  private final Map<Integer, KeyedStateHandle> parts = new HashMap<>();

  PublishOperator(RewritePlan plan) {
    this.plan = plan;
  }

  @Override
  public void processElement(StreamRecord<Tuple2<Integer, byte[]>> part) throws Exception {
    parts.put(
        part.getValue().f0,
        InstantiationUtil.deserializeObject(part.getValue().f1, getUserCodeClassloader()));
  }

  @Override
  public void endInput() throws IOException {
    CheckpointStorageLocation location = plan.target().open();
    List<OperatorState> operators = new ArrayList<>(List.of(shard()));
    CheckpointMetadata old = new CheckpointMetadata(0, List.of(), List.of());
    SavepointFiles source = plan.openSource();
    // After a replay, what the others had stored is behind the tables.
    if (source != null && plan.replay() == null) {
      old = source.metadata();
      StateCopier copier = new StateCopier(location);
      for (OperatorState other : source.allBut(plan.operator())) {
        operators.add(copier.copy(other));
      }
    }
    try (CheckpointMetadataOutputStream out = location.createMetadataOutputStream()) {
      Checkpoints.storeCheckpointMetadata(
          new CheckpointMetadata(old.getCheckpointId(), operators, old.getMasterStates()), out);
      out.closeAndFinalizeCheckpoint();
    }
  }

  private OperatorState shard() {
    int groups =
        parts.values().stream().mapToInt(p -> p.getKeyGroupRange().getNumberOfKeyGroups()).sum();
    if (groups != plan.keyGroups()) {
      throw new IllegalStateException(
          "Only %d of %d key groups were written. Was the job stopped or rescaled?"
              .formatted(groups, plan.keyGroups()));
    }
    OperatorState shard =
        new OperatorState(
            plan.operator() + ": shard",
            ShardStates.uid(plan.operator()),
            SavepointFiles.idOf(plan.operator()).getOperatorId(),
            parts.size(),
            plan.keyGroups());
    parts.forEach(
        (index, part) ->
            shard.putState(
                index, OperatorSubtaskState.builder().setManagedKeyedState(part).build()));
    return shard;
  }
}
