package io.flinktsp.benchmarks.engine;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Knobs;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.TollProcessing;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Workloads;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.DoubleFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** What the schedules are compared on. */
public enum Scenario {
  LEDGER(Workloads.STREAMING_LEDGER, false, 8),
  LEDGER_COSTLY(Workloads.STREAMING_LEDGER, true, 2),
  GREP(Workloads.GREP_AND_SUM, false, 2),
  GREP_COSTLY(Workloads.GREP_AND_SUM, true, 1),
  BIDDING(Workloads.ONLINE_BIDDING, false, 2),
  BIDDING_COSTLY(Workloads.ONLINE_BIDDING, true, 1),
  TOLL(Workloads.TOLL_PROCESSING, false, 4),
  TOLL_COSTLY(Workloads.TOLL_PROCESSING, true, 4),

  // The phases of MorphStream's dynamic workload.
  PHASE_DEPOSITS(Workloads.STREAMING_LEDGER, true, Scenario.STEPS),
  PHASE_SKEW(Workloads.STREAMING_LEDGER, true, Scenario.STEPS),
  PHASE_TRANSFERS(Workloads.STREAMING_LEDGER, true, Scenario.STEPS),
  PHASE_ABORTS(Workloads.STREAMING_LEDGER, true, Scenario.STEPS),

  /** Two regions of roads: one skewed with many aborts, and one uniform with few. */
  TOLL_TWO_GROUPS(Workloads.TOLL_PROCESSING, true, 4),

  /** Deposits that all go to one account, so that no two transactions can run side by side. */
  ONE_ACCOUNT(Workloads.STREAMING_LEDGER, true, 4);

  static final double COSTLY_MICROS = 10;

  /** A phase rises in so many steps, of one watermark each, and then begins again. */
  private static final int STEPS = 4;

  private static final int COSTLY_BATCH = 1024;
  private static final double TOP_SKEW = 1.2;
  private static final double TOP_ABORT_RATIO = 0.9;
  private static final int SEGMENTS_PER_GROUP = 100;

  private final Workloads base;
  final boolean costly;

  /** How many watermarks a system runs before the next has its turn. */
  final int batchesPerTurn;

  Scenario(Workloads base, boolean costly, int batchesPerTurn) {
    this.base = base;
    this.costly = costly;
    this.batchesPerTurn = batchesPerTurn;
  }

  /** Returns the workload as it is timed. */
  Workload<?> workload(Cost cost) {
    return costly ? workload(cost, COSTLY_BATCH) : workload(Cost.NONE, Rig.BATCH);
  }

  Workload<?> workload(Cost cost, int batch) {
    Knobs.Builder knobs = base.defaults().cost(cost).punctuationInterval(batch);
    return switch (this) {
      case PHASE_DEPOSITS -> ledger(knobs, rise -> new Mix(0, 0, 0, false));
      case PHASE_SKEW -> ledger(knobs, rise -> new Mix(rise * TOP_SKEW, 0, 0, false));
      case PHASE_TRANSFERS -> ledger(knobs, rise -> new Mix(TOP_SKEW / 2, rise, 0, false));
      case PHASE_ABORTS ->
          ledger(knobs, rise -> new Mix(TOP_SKEW / 2, 0.5, rise * TOP_ABORT_RATIO, false));
      case ONE_ACCOUNT -> ledger(knobs, rise -> new Mix(0, 0, 0, true));
      case TOLL_TWO_GROUPS -> twoGroups(knobs);
      default -> base.create(knobs.build());
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * Takes the keys from a workload of nothing but transfers, and makes its own requests of them.
   */
  private static Workload<?> ledger(Knobs.Builder knobs, DoubleFunction<Mix> mixAtRise) {
    StreamingLedger ledger = new StreamingLedger(knobs.build());
    List<Mix> mixes =
        IntStream.rangeClosed(1, STEPS)
            .mapToObj(step -> mixAtRise.apply((double) step / STEPS))
            .toList();
    List<StreamingLedger> keys =
        mixes.stream()
            .map(mix -> new StreamingLedger(knobs.skew(mix.skew).abortRatio(1).build()))
            .toList();
    return new Rewritten<>(
        ledger,
        index -> {
          int step = (int) (index / ledger.knobs().punctuationInterval() % STEPS);
          return mixes.get(step).request(keys.get(step).event(index));
        });
  }

  private static Workload<?> twoGroups(Knobs.Builder knobs) {
    TollProcessing both = new TollProcessing(knobs.keys(2 * SEGMENTS_PER_GROUP).build());
    knobs.keys(SEGMENTS_PER_GROUP);
    TollProcessing busy = new TollProcessing(knobs.skew(2).abortRatio(0.5).build());
    TollProcessing calm = new TollProcessing(knobs.skew(0).abortRatio(0.01).build());
    return new Rewritten<>(
        both,
        index -> {
          boolean isCalm = index / 3 % 2 == 0;
          TollProcessing.Report report = (isCalm ? calm : busy).event(index);
          return new TollProcessing.Report(
              index,
              report.kind(),
              report.segment() + (isCalm ? SEGMENTS_PER_GROUP : 0),
              report.vehicle(),
              report.enters(),
              report.speed());
        });
  }

  private record Mix(double skew, double transferShare, double abortRatio, boolean oneAccount) {
    /** A transfer that is not doomed moves nothing, so that it cannot be short. */
    StreamingLedger.Request request(StreamingLedger.Request doomed) {
      SplittableRandom random = new SplittableRandom(doomed.index());
      if (random.nextDouble() < abortRatio) {
        return doomed;
      }
      return random.nextDouble() < transferShare
          ? new StreamingLedger.Request(
              doomed.index(),
              doomed.fromAccount(),
              doomed.fromAsset(),
              doomed.toAccount(),
              doomed.toAsset(),
              0,
              0)
          : StreamingLedger.Request.deposit(
              doomed.index(),
              oneAccount ? 0 : doomed.toAccount(),
              doomed.toAsset(),
              random.nextLong(1, 101),
              doomed.units());
    }
  }

  /** A workload with other events. */
  private record Rewritten<E extends Workload.Event>(Workload<E> base, LongFunction<E> events)
      implements Workload<E> {
    @Override
    public Knobs knobs() {
      return base.knobs();
    }

    @Override
    public List<Table<Long, ?>> tables() {
      return base.tables();
    }

    @Override
    public E event(long index) {
      return events.apply(index);
    }

    @Override
    public TransactionFunction<E, Outcome<E, Long>> function(Style style) {
      return base.function(style);
    }

    @Override
    public Serial<E> serial() {
      return base.serial();
    }
  }
}
