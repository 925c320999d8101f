package io.flinktsp.simulation;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.FlowInterpreter;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Generator.OrderKeys;
import io.flinktsp.oracle.IndexedTables;
import io.flinktsp.oracle.Input;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.MoreTables;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SharedTables;
import io.flinktsp.oracle.TimerFlow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random programs on a few tables, dealt out to the splits of sources that can be rewound. */
final class Workload {
  static final int SPLITS_PER_INPUT = 4;

  /** Kryo is slow to start, so few seeds have its table. */
  private static final int KRYO_TABLE = 4;

  /** The others have {@link PreparedTypes}. */
  private static final int SEEDS_PER_FLINK_TYPES = 20;

  /** The indexes in {@link ModelTable#at} of the tables in use. */
  final int[] tables;

  /** How many inputs have programs. One with requests may follow. */
  final int inputs;

  /** Whether some function may declare nothing, which rules out a second shard. */
  final boolean declaresNothing;

  final Observation observation;

  /** Null if programs lead to nothing. */
  final Flow flow;

  /** Input after input. Each split has its own watermarks, and ends with the last possible. */
  final List<List<Cue>> splits;

  private final List<Input> kinds;
  private final Map<Long, Cue.Send> sends = new HashMap<>();
  private final Generator generator;
  private final Probe probe;
  private final FlowInterpreter interpreter;

  Workload(Dice dice, Timing timing, boolean oneShard) {
    declaresNothing = dice.oneIn(oneShard ? 4 : 6);
    // Ids expire, as rows do.
    boolean idempotent = !timing.byArrival() && dice.oneIn(4);
    Flow drawn = dice.oneIn(2) ? anyFlow(dice, timing, declaresNothing, idempotent) : null;
    boolean inPartitions = drawn != null && drawn.canHavePartitions() && dice.oneIn(3);
    boolean partitioned = inPartitions || dice.oneIn(3);
    tables =
        IntStream.range(0, dice.between(1, 3))
            .map(
                at ->
                    inPartitions && at == 0
                        ? dice.among(MoreTables.ENTRIES, IndexedTables.INVOICES)
                        : partitioned && at == 0
                            ? anyPartitionedTable(dice, timing)
                            : anyTable(dice, timing))
            .map(table -> drawn != null && table == 1 ? ModelTable.WHOLE : table)
            .distinct()
            .toArray();
    // In arrival order a shard does not know how far time got before a restore, unless it is shard
    // 0.
    if (drawn == null || dice.oneIn(3) || (inPartitions && timing.byArrival())) {
      flow = inPartitions ? drawn.withPartitions() : drawn;
    } else {
      TimerFlow timers =
          TimerFlow.draw(
              new SplittableRandom(dice.anyLong()), IntStream.of(tables).boxed().toList());
      flow =
          inPartitions
              ? drawn.withTimers(timers.withoutExpiry()).withPartitions()
              : drawn.withTimers(timers);
    }
    inputs = dice.between(1, flow == null ? 2 : Flow.PLAN_INPUT + 1);
    probe = dice.oneIn(SEEDS_PER_FLINK_TYPES) ? Probe.NONE : PreparedTypes.INSTANCE;
    interpreter = flow == null ? null : new FlowInterpreter(flow, inputs, probe);
    kinds =
        flow != null ? flow.inputs(inputs) : anyKinds(dice, inputs, declaresNothing, idempotent);
    boolean indexed = IntStream.of(tables).anyMatch(IndexedTables::has);
    observation = Observation.draw(dice, tables, (flow == null && !indexed) || !timing.byArrival());
    int programs = dice.oneIn(50) ? 400 : dice.between(partitioned ? 20 : 5, 80);
    generator =
        new Generator(dice.anyLong())
            .programs(programs)
            .inputs(kinds)
            .tables(IntStream.of(tables).boxed().toList())
            // An event that is late only by a restored frontier is declared with its own timestamp.
            .keysByTimestamp(!timing.runLate())
            // In arrival order time may go back at a restore.
            .readsHistory(!timing.byArrival())
            .keys(partitioned ? dice.among(7, 20, 30, 45) : dice.among(2, 4, 7, 30))
            .hotPercent(dice.among(0, 20, 70))
            .latePercent(dice.among(0, 10, 40, 40))
            .disorder(dice.among(0, 3, 20))
            .programsPerTimestamp(dice.among(1, 3, 10))
            .watermarkSpacing(dice.among(2, 2, 5, 10, 40))
            .orderKeys(dice.among(List.of(OrderKeys.values())));
    splits =
        Stream.<List<Cue>>generate(ArrayList::new)
            .limit((inputs + (observation.requests() ? 1L : 0)) * SPLITS_PER_INPUT)
            .toList();
    for (Cue cue : generator.script()) {
      if (!(cue instanceof Cue.Send send)) {
        splits.stream().filter(unused -> !dice.oneIn(4)).forEach(split -> split.add(cue));
      } else if (send.event() instanceof Program program && program.id() < programs) {
        sends.put(program.id(), send);
        // The rest is the generator's audit. Here the rows are checked in the checkpoints.
        splits
            .get(send.input() * SPLITS_PER_INPUT + dice.below(SPLITS_PER_INPUT))
            .add(flow == null ? send : flow.adapt(send));
        if (observation.requests() && dice.oneIn(6)) {
          splits
              .get(inputs * SPLITS_PER_INPUT + dice.below(SPLITS_PER_INPUT))
              .add(
                  new Cue.Send(
                      inputs, "request " + program.id(), send.timestamp() + dice.between(-1, 8)));
        }
      }
    }
    splits.forEach(split -> split.add(new Cue.Watermark(Long.MAX_VALUE)));
  }

  List<Table<?, ?>> definedTables() {
    List<Integer> indexes = IntStream.of(tables).boxed().toList();
    return List.of(flow == null ? ModelTable.tables(indexes) : interpreter.tablesAt(indexes));
  }

  List<TransactionFunction<?, ?>> functions() {
    return List.copyOf(
        flow == null ? Input.functions(kinds, probe, ModelTable::at) : interpreter.borders());
  }

  long timestampOf(long id) {
    return sends.get(id).timestamp();
  }

  /** Tells whether an id is that of an input's program which declares nothing. */
  boolean isUndeclared(long id) {
    return !Flow.isSequel(id) && ((Program) sends.get(id).event()).declaresNothing();
  }

  int keysOf(int modelTable) {
    return generator.keysOf(modelTable);
  }

  @Override
  public String toString() {
    return "generator "
        + generator
        + ", on "
        + definedTables().stream().map(Table::name).toList()
        + ", "
        + observation
        + ", "
        + flow;
  }

  /** Some have timers so long that they are still pending at most checkpoints. */
  private static Flow anyFlow(
      Dice dice, Timing timing, boolean declaresNothing, boolean idempotent) {
    SplittableRandom random = new SplittableRandom(dice.anyLong());
    Flow.Kinds kinds = declaresNothing ? Flow.Kinds.drawUndeclared(random) : Flow.Kinds.DECLARING;
    Flow drawn =
        Flow.draw(random, timing.byArrival()).withKinds(idempotent ? kinds.idempotent() : kinds);
    return dice.oneIn(2) ? drawn.withLeastDelay(100) : drawn;
  }

  private static List<Input> anyKinds(
      Dice dice, int inputs, boolean declaresNothing, boolean idempotent) {
    int undeclared = declaresNothing ? dice.below(inputs) : -1;
    return IntStream.range(0, inputs)
        .mapToObj(
            at -> at == undeclared ? Input.DECLARING.get(at).undeclared() : Input.DECLARING.get(at))
        .map(kind -> idempotent ? kind.idempotent() : kind)
        .toList();
  }

  /** In arrival order time may go back at a restore, and expiry has no serial run to match. */
  private static int anyTable(Dice dice, Timing timing) {
    if (dice.oneIn(5)) {
      return dice.among(
          SharedTables.RATES,
          timing.byArrival() ? SharedTables.RATES : SharedTables.BRIEF_RATES,
          SharedTables.FEES,
          SharedTables.TOTALS);
    }
    if (!timing.byArrival() && dice.oneIn(4)) {
      return dice.among(
          ModelTable.ALL.size(),
          ModelTable.WITH_EXPIRING - 1,
          MoreTables.BRIEF_SEATS,
          IndexedTables.BRIEF_USERS,
          IndexedTables.OFFERS);
    }
    if (dice.oneIn(5)) {
      return dice.among(
          IndexedTables.USERS, IndexedTables.INVOICES, IndexedTables.ROOMS, IndexedTables.PRICES);
    }
    return dice.oneIn(50)
        ? KRYO_TABLE
        : dice.among(0, 0, 0, 1, 2, 3, 5, MoreTables.ENTRIES, MoreTables.GUARDED);
  }

  private static int anyPartitionedTable(Dice dice, Timing timing) {
    return !timing.byArrival() && dice.oneIn(4)
        ? dice.among(MoreTables.NOTES, MoreTables.NOTES, IndexedTables.OFFERS)
        : dice.among(
            MoreTables.ENTRIES,
            MoreTables.ENTRIES,
            MoreTables.STOCK,
            MoreTables.STOCK,
            IndexedTables.INVOICES);
  }
}
