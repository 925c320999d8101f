package io.flinktsp.oracle;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.oracle.Program.Twist;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** The oracle: runs programs one at a time on a map of numbers. It uses nothing of the engine. */
public final class SerialExecutor {
  /**
   * Something to do at a timestamp. A follow-up has no order key, and comes after all that have.
   */
  private record Due(long timestamp, Long orderKey, LongConsumer action) {}

  private record Call(Flow.Stage stage, Program program, long timestamp, boolean slides) {}

  private record Batch(List<Call> members, long deadline) {}

  private static final Comparator<Due> ORDER =
      Comparator.comparingLong(Due::timestamp)
          .thenComparing(Due::orderKey, Comparator.nullsLast(Comparator.naturalOrder()));

  /** Null if programs lead to nothing. */
  private final Flow flow;

  private final History history = new History();
  private final List<Due> waiting = new ArrayList<>();
  private final List<Verdict> verdicts = new ArrayList<>();
  private final Map<Object, Batch> batches = new HashMap<>();
  private final Map<Long, Long> runTimestamps = new HashMap<>();
  private final SerialReceipts receipts = new SerialReceipts();
  private SerialWindow window = SerialWindow.EMPTY;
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
    while (!waiting.isEmpty() && waiting.get(0).timestamp <= watermark) {
      Due next = waiting.remove(0);
      next.action.accept(next.timestamp);
    }
  }

  /** Moves all that waits to a clock that is so much ahead. */
  public void postpone(long millis) {
    waiting.replaceAll(due -> new Due(due.timestamp + millis, due.orderKey, due.action));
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
                    runTimestamps.getOrDefault(v.id(), v.timestamp()),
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
    Call call = new Call(stage, program, send.timestamp(), flow != null && send.input() == 0);
    if (!declares(call)) {
      return;
    }
    if (send.timestamp() <= watermark) {
      end(List.of(call), send.timestamp(), new Scratch.Stop(Status.LATE, ""));
    } else if (flow != null && flow.isBatched(send.input())) {
      await(send.timestamp(), program.orderKey(), now -> collect(call, now));
    } else {
      await(send.timestamp(), program.orderKey(), now -> runUnlessRetry(send.input(), call, now));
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
      end(List.of(call), call.timestamp, new Scratch.Stop(Status.FAILED, "IOException"));
    }
    return call.program.reachesAShard();
  }

  /** Arrival breaks the last ties. */
  private void await(long timestamp, Long orderKey, LongConsumer action) {
    Due due = new Due(timestamp, orderKey, action);
    int at = waiting.size();
    while (at > 0 && ORDER.compare(waiting.get(at - 1), due) > 0) {
      at--;
    }
    waiting.add(at, due);
  }

  private void collect(Call call, long now) {
    String given = flow.batchOf(call.program);
    Object id = given != null ? given : new Object();
    Batch batch =
        batches.computeIfAbsent(
            id,
            unused -> new Batch(new ArrayList<>(), now + (given != null ? flow.batchWait() : 0)));
    batch.members.add(call);
    if (batch.members.size() == flow.batchSize()) {
      close(id, now);
    } else if (batch.members.size() == 1) {
      await(
          batch.deadline,
          null,
          then -> {
            if (batches.containsKey(id) && batches.get(id).deadline <= then) {
              close(id, then);
            }
          });
    }
  }

  private void close(Object id, long now) {
    List<Call> members = batches.remove(id).members;
    await(now, null, then -> run(members, then));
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
    SerialWindow slid = window;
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
                : flow.sequelsOf(step.stage, step.program, digest)) {
          if (sequel.stage() == Flow.Stage.NESTED) {
            steps.add(callOf(sequel, now));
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
    scratch.commit();
    window = slid;
    verdicts.addAll(committed);
    roots.forEach(root -> runTimestamps.put(root.program.id(), now));
    return start(sequels, now);
  }

  /** Schedules the follow-ups, and returns what is triggered. */
  private List<Call> start(List<Flow.Sequel> sequels, long now) {
    List<Call> triggered = new ArrayList<>();
    for (Flow.Sequel sequel : sequels) {
      if (sequel.stage().compareTo(Flow.Stage.FOLLOW_UP) < 0) {
        triggered.add(callOf(sequel, now));
      } else if (declares(callOf(sequel, now + sequel.delay()))) {
        await(now + sequel.delay(), null, then -> run(List.of(callOf(sequel, then)), then));
      }
    }
    return triggered;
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

  private static Call callOf(Flow.Sequel sequel, long timestamp) {
    return new Call(sequel.stage(), sequel.program(), timestamp, false);
  }
}
