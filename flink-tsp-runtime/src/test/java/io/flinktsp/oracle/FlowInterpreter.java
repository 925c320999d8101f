package io.flinktsp.oracle;

import io.flinktsp.api.Batching;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Interpreter.Probe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * Transaction functions that run {@link Program}s and their {@link Flow} through the public API.
 */
public final class FlowInterpreter {

  private final Flow flow;
  private final Probe probe;

  /** Whether this makes the functions that have partitions, which only input 0 leads to. */
  private final boolean inPartitions;

  private final List<TransactionFunction<Program, Verdict>> partitionedSequels = new ArrayList<>();
  private final Map<Flow.Stage, TransactionFunction<Program, Verdict>> sequels =
      new EnumMap<>(Flow.Stage.class);
  private final List<TransactionFunction<Program, Verdict>> borders = new ArrayList<>();

  public FlowInterpreter(Flow flow, int inputs, Probe probe) {
    this(flow, inputs, probe, false);
    if (flow.partitioned()) {
      FlowInterpreter own = new FlowInterpreter(flow, 1, probe, true);
      borders.set(0, own.borders.get(0));
      partitionedSequels.addAll(own.sequels.values());
      if (inputs == 1) {
        sequels.clear();
      }
    }
  }

  private FlowInterpreter(Flow flow, int inputs, Probe probe, boolean inPartitions) {
    this.inPartitions = inPartitions;
    this.flow = flow;
    this.probe = probe;
    if (flow.timers().exists()) {
      addSequel(Flow.Stage.ALARM, start("alarm", flow.kinds().of(Flow.Stage.ALARM)));
      addSequel(Flow.Stage.REPEAT, start("repeat", flow.kinds().of(Flow.Stage.REPEAT)));
    }
    if (!flow.timers().acting().isEmpty()) {
      addSequel(Flow.Stage.EXPIRY, start("expiry", flow.kinds().of(Flow.Stage.EXPIRY)));
    }
    if (flow.leastDelay() >= 0) {
      addSequel(Flow.Stage.LAST_FOLLOW_UP, start("last follow-up", flow.kinds().lastFollowUp()));
      addSequel(
          Flow.Stage.FOLLOW_UP,
          start("follow-up", flow.kinds().followUp())
              .schedules(sequels.get(Flow.Stage.LAST_FOLLOW_UP), Duration.ZERO));
    }
    addSequel(
        Flow.Stage.LATE,
        TransactionFunction.named(nameOf("late"), probe.typeOf(Program.class)).interior());
    addSequel(
        Flow.Stage.EARLY,
        linked(TransactionFunction.named(nameOf("early"), probe.typeOf(Program.class)).interior()));
    addSequel(
        Flow.Stage.NESTED,
        linked(
            TransactionFunction.named(nameOf("nested"), probe.typeOf(Program.class)).interior()));
    for (int input = 0; input < Math.min(inputs, Flow.PLAN_INPUT); input++) {
      var declared =
          linked(start("border " + input, flow.inputs(inputs).get(input)))
              .triggers(sequels.get(Flow.Stage.EARLY))
              .nests(sequels.get(Flow.Stage.NESTED));
      SlidingWindow<Long> window = input == 0 ? window() : null;
      declared = window == null ? declared : declared.owns(window);
      declared = flow.isBatched(input) ? declared.batched(batching(flow)) : declared;
      borders.add(finish(Flow.Stage.BORDER, declared, window));
    }
    if (inputs > Flow.PLAN_INPUT) {
      borders.add(Interpreter.function("plan", Interpreter.Style.OPERATIONS, probe));
    }
  }

  /** Returns the function of each input. */
  public List<TransactionFunction<Program, Verdict>> borders() {
    return borders;
  }

  /** Returns all functions that have verdicts. */
  public List<TransactionFunction<Program, Verdict>> all() {
    return Stream.of(borders, sequels.values(), partitionedSequels)
        .flatMap(Collection::stream)
        .toList();
  }

  /** Returns the tables that an {@linkplain Flow#adapt adapted} script uses. */
  public static Table<?, ?>[] tables() {
    return ModelTable.tables(
        IntStream.range(0, ModelTable.ALL.size())
            .mapToObj(table -> table == 1 ? ModelTable.WHOLE : table)
            .toList());
  }

  /** Returns the tables at these indexes, with the actions that the flow has on their expiry. */
  public Table<?, ?>[] tablesAt(List<Integer> indexes) {
    return indexes.stream()
        .map(
            table ->
                flow.timers().acting().contains(table)
                    ? acting(table, flow, sequels.get(Flow.Stage.EXPIRY))
                    : ModelTable.at(table).table())
        .toArray(Table<?, ?>[]::new);
  }

  private static Table<?, ?> acting(int table, Flow flow, TransactionFunction<Program, ?> action) {
    return ModelTable.typed(table)
        .table()
        .onExpiry(
            action,
            (key, value) -> {
              ModelTable<Object, Object> model = ModelTable.typed(table);
              int number = 0;
              while (!model.key(number).equals(key)) {
                number++;
              }
              return flow.timers()
                  .actionFor(
                      new Row(table, number), Procedures.scribbleOn(value, model), flow.kinds());
            });
  }

  private void addSequel(Flow.Stage stage, TransactionFunction.Declared<Program> declared) {
    sequels.put(stage, finish(stage, declared, null));
  }

  private TransactionFunction.Declared<Program> linked(
      TransactionFunction.Declared<Program> declared) {
    var triggering = declared.triggers(sequels.get(Flow.Stage.LATE));
    return flow.leastDelay() < 0
        ? triggering
        : triggering.schedules(
            sequels.get(Flow.Stage.FOLLOW_UP), Duration.ofMillis(flow.leastDelay()));
  }

  private TransactionFunction.Declared<Program> withTimers(
      Flow.Stage stage, TransactionFunction.Declared<Program> start) {
    TransactionFunction.Declared<Program> declared = start;
    for (Flow.Stage target : flow.timers().targetsOf(stage)) {
      Duration delay = Duration.ofMillis(flow.timers().leastDelayOf(stage, target));
      if (target == stage) {
        declared = declared.schedulesItself(delay);
      } else if (stage == Flow.Stage.LATE) {
        declared = declared.cancels(sequels.get(target));
      } else {
        declared = declared.schedules(sequels.get(target), delay);
      }
    }
    return declared;
  }

  private TransactionFunction.Declared<Program> start(String name, Input kind) {
    var declared =
        Interpreter.start(
            nameOf(name), kind, probe.typeOf(Program.class), Probe.NONE, ModelTable::at);
    return inPartitions
        ? declared.partitionedBy(Integer.class, program -> Confinement.partitionOf(program))
        : declared;
  }

  private String nameOf(String function) {
    return inPartitions ? function + " in a partition" : function;
  }

  private SlidingWindow<Long> window() {
    SlidingWindow<Long> window =
        flow.windowByTime()
            ? SlidingWindow.ofTime(
                "window",
                Types.LONG,
                Duration.ofMillis(flow.windowSize()),
                Duration.ofMillis(flow.windowSlide()))
            : SlidingWindow.ofCount("window", Types.LONG, flow.windowSize(), flow.windowSlide());
    return window.withTrigger(
        (entered, left, tx) -> {
          if (Flow.slidesBadly(entered, left)) {
            tx.abort(Flow.SLID_BADLY);
          }
        });
  }

  private static Batching<Program> batching(Flow flow) {
    Duration wait = Duration.ofMillis(flow.batchWait());
    return flow.batchSize() < Integer.MAX_VALUE
        ? Batching.byCount(flow.batchSize(), wait)
        : Batching.byId(flow::batchOf, wait);
  }

  private TransactionFunction<Program, Verdict> finish(
      Flow.Stage stage,
      TransactionFunction.Declared<Program> declared,
      SlidingWindow<Long> window) {
    return Interpreter.judged(
        withTimers(stage, declared)
            .procedure(
                Types.LONG,
                new Run(flow, inPartitions, probe, stage, window, new EnumMap<>(sequels))),
        probe);
  }

  private record Run(
      Flow flow,
      boolean inPartition,
      Probe probe,
      Flow.Stage stage,
      SlidingWindow<Long> window,
      EnumMap<Flow.Stage, TransactionFunction<Program, Verdict>> next)
      implements Procedure<Program, Long> {
    @Override
    public Long run(Program program, Transaction tx) throws Exception {
      probe.at(Interpreter.Phase.STATE_ACCESS, program);
      long digest = Procedures.run(program, ModelTable::at, tx);
      if (program.scans()) {
        ModelTable<Object, Object> whole = ModelTable.typed(ModelTable.WHOLE);
        digest =
            Flow.digestOf(
                digest,
                tx.scan(whole.table())
                    .map(row -> Procedures.scribbleOn(row.getValue(), whole))
                    .toList());
      }
      if (window != null) {
        tx.append(window, digest);
        digest = Flow.digestOf(digest, tx.contents(window));
      }
      for (Flow.Sequel sequel : flow.sequelsOf(stage, program, digest, inPartition)) {
        TransactionFunction<Program, ?> target =
            sequel.stage() == stage ? tx.self() : next.get(sequel.stage());
        Duration delay = Duration.ofMillis(sequel.delay());
        if (sequel.stage().compareTo(Flow.Stage.FOLLOW_UP) < 0) {
          tx.emit(target, sequel.program());
        } else if (sequel.program() == null) {
          tx.cancel(target, sequel.name());
        } else if (sequel.name() == null) {
          tx.schedule(target, sequel.program(), delay);
        } else {
          tx.schedule(target, sequel.name(), sequel.program(), delay);
        }
      }
      return digest;
    }
  }
}
