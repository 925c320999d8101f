package io.flinktsp.oracle;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.oracle.Program.Twist;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** The oracle: runs programs one at a time on a map of numbers. It uses nothing of the engine. */
public final class SerialExecutor {
  /** What a run can come across that its verdicts do not tell. */
  public enum Case {
    HISTORY_READ,
    CANCELLED_TIMER,
    REPLACED_TIMER,
    SELF_SCHEDULED_COMMIT,
    EXPIRY_COMMIT,
    FOLLOW_UP_IN_A_PARTITION
  }

  /** Has a row only if it runs for that row's expiry. */
  private record Call(
      Flow.Stage stage,
      Program program,
      long timestamp,
      boolean slides,
      Row expired,
      Integer partition) {}

  private record Batch(List<Call> members, long deadline) {}

  /** Null if programs lead to nothing. */
  private final Flow flow;

  private final History history = new History();
  private final SerialQueue waiting = new SerialQueue();
  private final Set<Case> cases = EnumSet.noneOf(Case.class);
  private final List<Verdict> verdicts = new ArrayList<>();
  private final Map<Object, Batch> batches = new HashMap<>();
  private final Map<Long, Long> runTimestamps = new HashMap<>();
  private final SerialReceipts receipts = new SerialReceipts();
  private final Map<Integer, SerialWindow> windows = new HashMap<>();
  private long watermark = Long.MIN_VALUE;

  public SerialExecutor() {
    this(null);
  }

  public SerialExecutor(Flow flow) {
    this.flow = flow;
  }

  /** Returns the verdicts of a whole script whose inputs then end. */
  public static List<Verdict> verdictsOf(List<Cue> script) {
    return verdictsOf(script, null);
  }

  public static List<Verdict> verdictsOf(List<Cue> script, Flow flow) {
    SerialExecutor executor = new SerialExecutor(flow);
    script.forEach(executor::play);
    executor.play(new Cue.Watermark(Long.MAX_VALUE));
    return executor.verdicts();
  }

  public void play(Cue cue) {
    if (cue instanceof Cue.Send send) {
      receive(send);
      return;
    }
    watermark = Math.max(watermark, ((Cue.Watermark) cue).timestamp());
    waiting.runUpTo(watermark);
  }

  /** Moves all that waits to a clock that is so much ahead. */
  public void postpone(long millis) {
    waiting.postpone(millis);
  }

  public Set<Case> cases() {
    return cases;
  }

  public List<Verdict> verdicts() {
    return List.copyOf(verdicts);
  }

  /**
   * Returns the verdicts with the timestamps at which they came about, which in a batch are not
   * their own.
   */
  public List<Verdict> verdictsAsRun() {
    return verdicts.stream()
        .map(
            v ->
                new Verdict(
                    v.id(),
                    Flow.isSequel(v.id())
                        ? v.timestamp()
                        : runTimestamps.getOrDefault(v.id(), v.timestamp()),
                    v.status(),
                    v.detail()))
        .toList();
  }

  /** Returns the number in a row as of the last watermark, or {@link Program#MISSING}. */
  public long row(int table, int key) {
    return history.latest(new Row(table, key), watermark);
  }

  public History history() {
    return history;
  }

  private void receive(Cue.Send send) {
    Program program = (Program) send.event();
    Flow.Stage stage = send.input() == Flow.PLAN_INPUT ? Flow.Stage.PLAN : Flow.Stage.BORDER;
    boolean isFirst = flow != null && send.input() == 0;
    Call call =
        new Call(
            stage,
            program,
            send.timestamp(),
            isFirst,
            null,
            isFirst && flow.partitioned() ? Confinement.partitionOf(program) : null);
    if (!declares(call)) {
      return;
    }
    if (send.timestamp() <= watermark) {
      end(List.of(call), send.timestamp(), new Scratch.Stop(Status.LATE, ""));
    } else if (flow != null && flow.isBatched(send.input())) {
      waiting.addEvent(send.timestamp(), program.orderKey(), now -> collect(call, now));
    } else {
      waiting.addEvent(
          send.timestamp(), program.orderKey(), now -> runUnlessRetry(send.input(), call, now));
    }
  }

  private void runUnlessRetry(int input, Call call, long now) {
    try {
      receipts.stopIfRetry(input, call.program, now);
      int own = verdicts.size();
      run(List.of(call), now);
      receipts.keep(input, call.program, verdicts.get(own));
    } catch (Scratch.Stop stop) {
      end(List.of(call), now, stop);
    }
  }

  private boolean declares(Call call) {
    if (call.program.twist() == Twist.THROW_IN_PRE_PROCESS) {
      end(
          List.of(call),
          call.timestamp,
          call.program.throwsAborts()
              ? new Scratch.Stop(Status.REJECTED, Program.REFUSED)
              : new Scratch.Stop(Status.FAILED, "IOException"));
    }
    return call.program.reachesAShard();
  }

  private void collect(Call call, long now) {
    String given = flow.batchOf(call.program);
    Object id = given != null ? Arrays.asList(given, call.partition) : new Object();
    Batch batch =
        batches.computeIfAbsent(
            id,
            unused -> new Batch(new ArrayList<>(), now + (given != null ? flow.batchWait() : 0)));
    batch.members.add(call);
    if (batch.members.size() == flow.batchSize()) {
      close(id, now);
    } else if (batch.members.size() == 1) {
      waiting.addTimer(
          batch.deadline,
          call.partition,
          then -> {
            if (batches.containsKey(id) && batches.get(id).deadline <= then) {
              close(id, then);
            }
          });
    }
  }

  private void close(Object id, long now) {
    List<Call> members = batches.remove(id).members;
    waiting.addTimer(now, members.get(0).partition, then -> runFollowUp(members, then));
  }

  /** Runs an event or a batch, and then what it triggers, stage by stage. */
  private void run(List<Call> roots, long now) {
    List<Program> declaring = roots.stream().map(Call::program).toList();
    List<Call> triggered = new ArrayList<>(transact(roots, declaring, now));
    while (!triggered.isEmpty()) {
      triggered.sort(Comparator.comparing(Call::stage));
      triggered.addAll(transact(List.of(triggered.remove(0)), declaring, now));
    }
  }

  private List<Call> transact(List<Call> roots, List<Program> declaring, long now) {
    Scratch scratch = new Scratch(history, now, declaring);
    if (roots.get(0).expired != null) {
      scratch.expire(roots.get(0).expired);
    }
    Integer partition = roots.get(0).partition;
    SerialWindow slid = windows.getOrDefault(partition, SerialWindow.EMPTY);
    List<Call> steps = new ArrayList<>(roots);
    List<Verdict> committed = new ArrayList<>();
    List<Flow.Sequel> sequels = new ArrayList<>();
    try {
      for (int at = 0; at < steps.size(); at++) {
        Call step = steps.get(at);
        long digest = scratch.run(step.program);
        digest =
            flow != null && step.stage != Flow.Stage.PLAN && step.program.scans()
                ? Flow.digestOf(digest, scratch.scanWhole())
                : digest;
        if (step.slides) {
          slid = slid.append(flow, digest, now);
          digest = Flow.digestOf(digest, slid.contents());
        }
        committed.add(
            new Verdict(
                step.program.id(), step.timestamp, Status.COMMITTED, Long.toString(digest)));
        for (Flow.Sequel sequel :
            flow == null
                ? List.<Flow.Sequel>of()
                : flow.sequelsOf(step.stage, step.program, digest, partition != null)) {
          if (sequel.stage() == Flow.Stage.NESTED) {
            steps.add(callOf(sequel, now, partition));
          } else {
            sequels.add(sequel);
          }
        }
      }
      scratch.checkInvariants();
      if (throwInPostProcess(steps)) {
        throw new Scratch.Stop(Status.FAILED, "TimeoutException");
      }
    } catch (Scratch.Stop stop) {
      end(roots, now, stop);
      return List.of();
    }
    scratch.commit().forEach((row, number) -> moveExpiry(row, number, now));
    noteCases(roots.get(0).stage, scratch);
    windows.put(partition, slid);
    verdicts.addAll(committed);
    roots.forEach(root -> runTimestamps.put(root.program.id(), now));
    return start(sequels, now, partition);
  }

  /** Schedules and cancels timers, and returns what is triggered. */
  private List<Call> start(List<Flow.Sequel> sequels, long now, Integer partition) {
    List<Call> triggered = new ArrayList<>();
    for (Flow.Sequel sequel : sequels) {
      Object name =
          sequel.name() == null ? null : Arrays.asList(sequel.stage(), sequel.name(), partition);
      if (name != null && waiting.cancel(name)) {
        cases.add(sequel.program() == null ? Case.CANCELLED_TIMER : Case.REPLACED_TIMER);
      }
      if (sequel.stage().compareTo(Flow.Stage.FOLLOW_UP) < 0) {
        triggered.add(callOf(sequel, now, partition));
      } else if (sequel.program() != null) {
        long reach = sequel.stage() == Flow.Stage.REPEAT ? 0 : SerialQueue.ENDLESS;
        waiting.addTimer(
            now + sequel.delay(),
            name,
            reach,
            partition,
            then -> fire(callOf(sequel, then, partition)));
      }
    }
    return triggered;
  }

  private void moveExpiry(Row row, long number, long now) {
    int place = flow == null ? -1 : flow.timers().acting().indexOf(row.table());
    if (place < 0) {
      return;
    }
    waiting.cancel(row);
    if (number != Program.MISSING) {
      Program action = flow.timers().actionFor(row, number, flow.kinds());
      waiting.addExpiry(
          row,
          now,
          place,
          then -> fire(new Call(Flow.Stage.EXPIRY, action, then, false, row, null)));
    }
  }

  private void noteCases(Flow.Stage stage, Scratch committed) {
    if (committed.hasSeenThePast) {
      cases.add(Case.HISTORY_READ);
    }
    if (stage == Flow.Stage.REPEAT) {
      cases.add(Case.SELF_SCHEDULED_COMMIT);
    } else if (stage == Flow.Stage.EXPIRY) {
      cases.add(Case.EXPIRY_COMMIT);
    }
  }

  /** A timer is pre-processed only when it is due. */
  private void fire(Call timer) {
    if (declares(timer)) {
      runFollowUp(List.of(timer), timer.timestamp);
    }
  }

  private void runFollowUp(List<Call> roots, long now) {
    if (roots.get(0).partition == null) {
      run(roots, now);
    } else if (roots.stream().allMatch(root -> Confinement.isWithin(root.program, now))) {
      cases.add(Case.FOLLOW_UP_IN_A_PARTITION);
      run(roots, now);
    } else {
      end(roots, now, new Scratch.Stop(Status.FAILED, "IllegalArgumentException"));
    }
  }

  private void end(List<Call> roots, long now, Scratch.Stop stop) {
    boolean stands = stop.status == Status.FAILED || !throwInPostProcess(roots);
    for (Call root : roots) {
      verdicts.add(
          new Verdict(
              root.program.id(),
              root.timestamp,
              stands ? stop.status : Status.FAILED,
              stands ? stop.getMessage() : "TimeoutException"));
      runTimestamps.put(root.program.id(), now);
    }
  }

  private static boolean throwInPostProcess(List<Call> calls) {
    return calls.stream().anyMatch(call -> call.program.twist() == Twist.THROW_IN_POST_PROCESS);
  }

  private static Call callOf(Flow.Sequel sequel, long timestamp, Integer partition) {
    return new Call(sequel.stage(), sequel.program(), timestamp, false, null, partition);
  }

  /** Says, by partition or null, how far its shard has seen time go before the end. */
  public void noteLastTimes(ToLongFunction<Integer> times) {
    waiting.noteLastTimes(times);
  }
}
