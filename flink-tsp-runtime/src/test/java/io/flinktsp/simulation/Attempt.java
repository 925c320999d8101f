package io.flinktsp.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.store.SpillFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The job's tasks from one restore to the next crash, with counts of its own. */
final class Attempt implements AutoCloseable {
  final Dice dice;
  final Workload workload;
  final Wiring wiring;
  final Timing timing;
  final Monitors monitors;
  final Checkpoint restored;
  final int usualPolicy;
  final Coordinator coordinator;
  final boolean overlapping;
  final RunnerTask runner;
  final List<RouterTask> routers = new ArrayList<>();
  final List<ShardTask> shards = new ArrayList<>();
  final List<Task> tasks = new ArrayList<>();

  /**
   * About where the routers' clocks start in arrival order, which may be before the last attempt.
   */
  final long startMillis;

  /** The highest timestamp that a router has given out in arrival order. */
  long highestStamp = Long.MIN_VALUE;

  /** How many transactions have committed on all shards. */
  int commits;

  /** Whether the sources have nothing to read for now. */
  boolean inputPaused;

  private final Set<Situation> seen;

  private final List<SpillFile> spillFiles = new ArrayList<>();

  /** How likely each task is to be picked. A slow one is how a message gets delayed. */
  private final int[] speeds;

  private final int[] chances;

  Attempt(Simulation simulation, int shardCount, Consumer<Checkpoint> onCompletion)
      throws Exception {
    dice = simulation.dice;
    overlapping = simulation.overlapping;
    runner = new RunnerTask(dice);
    workload = simulation.workload;
    wiring = simulation.wiring;
    restored = simulation.completed;
    seen = simulation.seen;
    timing = simulation.timing;
    startMillis = dice.among(10_000, 10_000, 20_000);
    monitors = new Monitors(dice, simulation.board);
    tasks.add(monitors);
    usualPolicy = dice.below(3);
    coordinator = new Coordinator(this, onCompletion);
    tasks.add(coordinator);
    addShards(shardCount);
    addRouters();
    speeds = new int[tasks.size()];
    chances = new int[tasks.size()];
    changeSpeeds();
  }

  /**
   * Returns a task's budget for what waits, which now and then is so small that much of it spills.
   */
  SpillFile spillFile() {
    SpillFile file =
        new SpillFile(
            dice.among(0, 400, 1 << 16, 1 << 30, 1 << 30, 1 << 30),
            Path.of(System.getProperty("java.io.tmpdir")));
    spillFiles.add(file);
    return file;
  }

  void note(Situation situation) {
    seen.add(situation);
  }

  /** Counts all tasks but the coordinator, the monitors and the runner. */
  int checkpointedTasks() {
    return tasks.size() - 3;
  }

  void changeSpeeds() {
    Arrays.setAll(speeds, unused -> dice.among(1, 10, 100, 100));
  }

  /** Lets one task act. Returns false if none can. */
  boolean step() throws Exception {
    int total = 0;
    for (int task = 0; task < speeds.length; task++) {
      total += tasks.get(task).canAct() ? speeds[task] : 0;
      chances[task] = total;
    }
    if (total == 0) {
      return false;
    }
    int draw = dice.below(total);
    int task = 0;
    while (chances[task] <= draw) {
      task++;
    }
    tasks.get(task).act();
    return true;
  }

  /** Tells whether every shard has done all that the routers' watermarks release. */
  boolean hasCaughtUp() {
    long least = routers.stream().mapToLong(RouterTask::sent).min().orElseThrow();
    return (inputPaused || least == Long.MAX_VALUE)
        && shards.stream().allMatch(s -> s.isSettledAt(least));
  }

  /** Checks, once a pause of the input has come to rest, that nothing waits which need not. */
  void checkNothingIsHeldUp() throws Exception {
    long promised = routers.stream().mapToLong(RouterTask::promisedWatermark).min().orElseThrow();
    long least = routers.stream().mapToLong(RouterTask::sent).min().orElseThrow();
    if (promised < Long.MAX_VALUE) {
      assertThat(least)
          .as("the least watermark sent in a pause of the input")
          .isGreaterThanOrEqualTo(promised);
    }
    if (least < Long.MAX_VALUE && (timing.quietWait() || timing.byArrival())) {
      note(Situation.INPUT_PAUSE_THAT_COMPLETES_ALL);
      for (ShardTask shard : shards) {
        assertThat(shard.eventsWaiting())
            .as("the transactions left waiting in a pause of the input")
            .isZero();
      }
    }
  }

  @Override
  public void close() throws Exception {
    for (ShardTask shard : shards) {
      shard.close();
    }
    for (SpillFile file : spillFiles) {
      file.close();
    }
  }

  @Override
  public String toString() {
    return tasks.stream().map(Task::toString).collect(joining("\n  ", "  ", ""));
  }

  private void addShards(int count) throws Exception {
    List<Gate> tails = Stream.generate(() -> new Gate(dice)).limit(count > 1 ? count : 0).toList();
    List<Gate> receivers = new ArrayList<>(tails);
    for (int index = 0;
        workload.observation.streams() > 0 && index < workload.observation.mergers();
        index++) {
      MergerTask merger = new MergerTask(this);
      tasks.add(merger);
      receivers.add(merger.gate);
    }
    for (int self = 0; self < count; self++) {
      shards.add(new ShardTask(this, self, count, receivers));
    }
    tasks.addAll(shards);
    tasks.add(runner);
    for (int self = 0; self < tails.size(); self++) {
      tasks.add(new TailTask(this, tails.get(self), shards.get(self)));
    }
  }

  private void addRouters() throws Exception {
    List<Gate> gates = shards.stream().map(shard -> shard.gate).toList();
    for (int input = 0; input < workload.splits.size() / Workload.SPLITS_PER_INPUT; input++) {
      int count = dice.between(1, Workload.SPLITS_PER_INPUT);
      for (int subtask = 0; subtask < count; subtask++) {
        routers.add(
            timing.byArrival()
                ? new ArrivalRouterTask(this, input, subtask, count, gates)
                : new EventTimeRouterTask(this, input, subtask, count, gates));
      }
    }
    tasks.addAll(routers);
  }
}
