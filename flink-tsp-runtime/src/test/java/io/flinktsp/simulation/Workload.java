package io.flinktsp.simulation;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.FlowInterpreter;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Generator.OrderKeys;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.Interpreter.Style;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Program.Instruction;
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

  private static final List<TransactionFunction<?, ?>> FUNCTIONS =
      List.of(
          Interpreter.function("procedure", Style.PROCEDURE, Probe.NONE),
          Interpreter.function("operations", Style.OPERATIONS, Probe.NONE));

  /** Kryo is slow to start, so few seeds have its table. */
  private static final int KRYO_TABLE = 4;

  /** The indexes in {@link ModelTable#at} of the tables in use. */
  final int[] tables;

  /** How many inputs have programs. One with requests may follow. */
  final int inputs;

  final Observation observation;

  /** Null if programs lead to nothing. */
  final Flow flow;

  /** Input after input. Each split has its own watermarks, and ends with the last possible. */
  final List<List<Cue>> splits;

  private final Map<Long, Long> timestamps = new HashMap<>();
  private final Generator generator;

  Workload(Dice dice, Timing timing) {
    flow = dice.oneIn(2) ? anyFlow(dice, timing) : null;
    tables =
        IntStream.generate(() -> anyTable(dice, timing))
            .map(table -> flow != null && table == 1 ? ModelTable.WHOLE : table)
            .limit(dice.between(1, 3))
            .distinct()
            .toArray();
    inputs = dice.between(1, FUNCTIONS.size());
    observation = Observation.draw(dice, tables, flow == null || !timing.byArrival());
    int programs = dice.oneIn(50) ? 400 : dice.between(5, 80);
    generator =
        new Generator(dice.anyLong())
            .programs(programs)
            .inputs(inputs)
            .keys(dice.among(2, 4, 7, 30))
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
        timestamps.put(program.id(), send.timestamp());
        // The rest is the generator's audit. Here the rows are checked in the checkpoints.
        splits
            .get(send.input() * SPLITS_PER_INPUT + dice.below(SPLITS_PER_INPUT))
            .add(adapted(new Cue.Send(send.input(), onOwnTables(program), send.timestamp())));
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
    return IntStream.of(tables).<Table<?, ?>>mapToObj(t -> ModelTable.at(t).table()).toList();
  }

  List<TransactionFunction<?, ?>> functions() {
    return flow == null
        ? FUNCTIONS.subList(0, inputs)
        : List.copyOf(new FlowInterpreter(flow, inputs, Probe.NONE).borders());
  }

  private Cue.Send adapted(Cue.Send send) {
    return flow == null ? send : flow.adapt(send);
  }

  long timestampOf(long id) {
    return timestamps.get(id);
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
  private static Flow anyFlow(Dice dice, Timing timing) {
    Flow drawn = Flow.draw(new SplittableRandom(dice.anyLong()), timing.byArrival());
    return dice.oneIn(3) ? drawn.withLeastDelay(100) : drawn;
  }

  /** In arrival order time may go back at a restore, and expiry has no serial run to match. */
  private static int anyTable(Dice dice, Timing timing) {
    if (!timing.byArrival() && dice.oneIn(6)) {
      return dice.between(ModelTable.ALL.size(), ModelTable.WITH_EXPIRING - 1);
    }
    return dice.oneIn(50) ? KRYO_TABLE : dice.among(0, 0, 0, 1, 2, 3, 5);
  }

  private Program onOwnTables(Program program) {
    List<Instruction> steps = new ArrayList<>();
    for (Instruction step : program.instructions()) {
      int table = tables[step.table() % tables.length];
      int key = step.key() % keysOf(table);
      steps.add(new Instruction(step.verb(), table, key, step.declared(), step.argument()));
    }
    return new Program(program.id(), program.orderKey(), program.twist(), steps);
  }
}
