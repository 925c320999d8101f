package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.internal.flink.ShardStates;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.state.api.OperatorIdentifier;
import org.apache.flink.state.api.runtime.SavepointLoader;

/** A savepoint or retained checkpoint, with all its operators. */
public final class SavepointFiles {
  private static final String METADATA = "_metadata";

  private final Path folder;
  private final CheckpointMetadata metadata;

  private SavepointFiles(Path folder, CheckpointMetadata metadata) {
    this.folder = folder;
    this.metadata = metadata;
  }

  public static SavepointFiles at(String pointer) throws IOException {
    Path path = Target.absolute(pointer);
    Path folder = path.getName().equals(METADATA) ? path.getParent() : path;
    if (!folder.getFileSystem().exists(new Path(folder, METADATA))) {
      throw new IllegalArgumentException(
          "%s is not a savepoint or a checkpoint: it has no %s file".formatted(pointer, METADATA));
    }
    try {
      return new SavepointFiles(folder, SavepointLoader.loadSavepointMetadata(folder.toString()));
    } catch (EOFException e) {
      throw new IllegalArgumentException(
          "The %s file of %s is cut short".formatted(METADATA, pointer), e);
    }
  }

  static OperatorIdentifier idOf(String operator) {
    return OperatorIdentifier.forUid(ShardStates.uid(operator));
  }

  Path folder() {
    return folder;
  }

  CheckpointMetadata metadata() {
    return metadata;
  }

  Optional<OperatorState> shardOf(String operator) {
    return metadata.getOperatorStates().stream().filter(isShardOf(operator)).findAny();
  }

  List<OperatorState> allBut(String operator) {
    return metadata.getOperatorStates().stream().filter(isShardOf(operator).negate()).toList();
  }

  /** Returns the names of the transactional operators. */
  List<String> operators() {
    return metadata.getOperatorStates().stream()
        .flatMap(state -> state.getOperatorUid().flatMap(ShardStates::operatorOf).stream())
        .sorted()
        .toList();
  }

  private static Predicate<OperatorState> isShardOf(String operator) {
    return state -> state.getOperatorID().equals(idOf(operator).getOperatorId());
  }
}
