package io.flinktsp.savepoint;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.state.api.runtime.SavepointLoader;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The job whose savepoints of format version 1 are kept under {@code format-1}, and their
 * generator. They name the records in here, so those can neither move nor change.
 */
public final class FormatOne {
  /** Counts for an account and for a user, and starts a session. */
  public record Visit(String id, long account, String user) {}

  /** A key that is stored as its bytes. */
  public record Member(String name, int club) {}

  static final String NAME = "visits";
  static final Table<Long, Long> ACCOUNTS =
      Table.of("accounts", Long.class, Long.class).withDefault(0L);
  static final Table<Member, Integer> MEMBERS =
      Table.of("members", Member.class, Integer.class).withDefault(0);
  static final Table<String, String> LASTING_SESSIONS =
      Table.of("sessions", String.class, String.class);
  static final Table<String, String> SESSIONS = LASTING_SESSIONS.withExpiry(Duration.ofMillis(50));

  /** At the frontier the sessions of ann and dan have expired, and two visits and a read wait. */
  private static final List<Cue> BEFORE =
      List.of(
          visit("a", 1, "ann", 1),
          visit("x", 3, "dan", 45),
          visit("b", 2, "bob", 60),
          visit("c", 1, "cy", 90),
          visit("d", 1, "bob", 105),
          new Cue.Send(1, "audit", 110),
          visit("e", 2, "ann", 120),
          new Cue.Watermark(100));

  static final long FRONTIER = 100;

  private FormatOne() {}

  /** Returns a savepoint among the test's resources. */
  static Path kept(String name) throws URISyntaxException {
    return Path.of(FormatOne.class.getResource("format-1/" + name).toURI());
  }

  /** Writes a savepoint that has only the library's state, and only relative paths. */
  static void generate(Cluster cluster, Setup setup, Path folder) throws Exception {
    String whole;
    try (Stage stage = new Stage()) {
      stage.play(BEFORE);
      Setup inFiles = setup.set(CheckpointingOptions.FS_SMALL_FILE_THRESHOLD, MemorySize.ZERO);
      try (Job job = cluster.submit(addTo(cluster.environment(inFiles), stage, SESSIONS))) {
        job.await("the sources to catch up", () -> stage.isRead(2));
        whole = job.stopWithSavepoint();
      }
    }
    keep(whole, folder);
  }

  /** Copies the library's state out of a savepoint, but for a log sink's, which has paths. */
  static void keep(String whole, Path folder) throws IOException {
    CheckpointMetadata metadata = SavepointLoader.loadSavepointMetadata(whole);
    List<OperatorState> own =
        metadata.getOperatorStates().stream()
            .filter(state -> state.getOperatorUid().orElse("").matches("tsp/.*(?<!/files)"))
            .toList();
    Files.createDirectories(folder);
    try (OutputStream out = Files.newOutputStream(folder.resolve("_metadata"))) {
      Checkpoints.storeCheckpointMetadata(
          new CheckpointMetadata(metadata.getCheckpointId(), own, List.of()), out);
    }
    for (OperatorState operator : own) {
      for (OperatorSubtaskState subtask : operator.getStates()) {
        for (var keyed : subtask.getManagedKeyedState()) {
          for (StreamStateHandle file : filesOf(keyed)) {
            copy(file, folder);
          }
        }
        for (var listed : subtask.getManagedOperatorState()) {
          copy(listed.getDelegateStateHandle(), folder);
        }
      }
    }
  }

  private static List<StreamStateHandle> filesOf(KeyedStateHandle keyed) {
    if (keyed instanceof IncrementalRemoteKeyedStateHandle rocks) {
      return Stream.concat(
              Stream.of(rocks.getMetaDataStateHandle()),
              Stream.concat(rocks.getSharedState().stream(), rocks.getPrivateState().stream())
                  .map(file -> file.getHandle()))
          .toList();
    }
    return List.of(((KeyGroupsStateHandle) keyed).getDelegateStateHandle());
  }

  private static void copy(StreamStateHandle handle, Path folder) throws IOException {
    Path file = Path.of(((FileStateHandle) handle).getFilePath().toUri());
    Files.copy(file, folder.resolve(file.getFileName()));
  }

  /** Runs what waits in a savepoint and then more visits. Returns all outcomes and readings. */
  static List<String> goOn(
      Cluster cluster, Setup setup, Table<String, String> sessions, Cue... cues) throws Exception {
    try (Stage stage = new Stage()) {
      stage.play(cues);
      stage.end();
      try (Job job = cluster.submit(addTo(cluster.environment(setup), stage, sessions))) {
        job.awaitSuccess();
      }
      return stage.values("lines");
    }
  }

  static Cue visit(String id, long account, String user, long timestamp) {
    return new Cue.Send(0, new Visit(id, account, user), timestamp);
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  static StreamExecutionEnvironment addTo(
      StreamExecutionEnvironment env, Stage stage, Table<String, String> sessions) {
    var visit =
        TransactionFunction.named("visit", Visit.class)
            .preProcess(
                (v, keys) ->
                    keys.write(ACCOUNTS, v.account())
                        .write(MEMBERS, new Member(v.user(), 7))
                        .write(sessions, v.user()))
            .idempotent(Visit::id, Visit::user, Duration.ofDays(1))
            .procedure(
                Types.STRING,
                (v, tx) -> {
                  Member member = new Member(v.user(), 7);
                  String session = tx.find(sessions, v.user()).orElse("none");
                  tx.put(ACCOUNTS, v.account(), tx.get(ACCOUNTS, v.account()) + 1);
                  tx.put(MEMBERS, member, tx.get(MEMBERS, member) + 1);
                  tx.put(sessions, v.user(), v.id());
                  return tx.get(ACCOUNTS, v.account())
                      + " "
                      + tx.get(MEMBERS, member)
                      + " "
                      + session;
                });
    ConsistentRead<Long> total =
        ConsistentRead.fold("total", Types.LONG, Long::sum)
            .over(ACCOUNTS, (account, count) -> count);
    TransactionalOperator operator =
        TransactionalOperator.builder(NAME)
            .tables(ACCOUNTS, MEMBERS, sessions)
            .input(stage.source(env, 0, visit.eventType()), visit)
            .requests(stage.source(env, 1, Types.STRING), total)
            .build();
    stage.sink(
        "lines",
        operator
            .outcomes(visit)
            .map(o -> o.event().id() + " " + o.status() + " " + o.first().result(), Types.STRING)
            .union(operator.readings(total).map(r -> r.request() + " " + r.value(), Types.STRING)));
    return env;
  }
}
