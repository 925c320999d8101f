package io.flinktsp.examples.workloads;

import static io.flinktsp.examples.workloads.Results.fold;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Operand;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * Toll Processing, from the Linear Road benchmark. A vehicle's position report starts three
 * transactions in turn: one updates the road segment's average speed, one updates the set of
 * vehicles on it, and one reads both to set the toll. The sets are mutable values.
 */
public final class TollProcessing implements Workload<TollProcessing.Report> {
  static final int LENGTH = 2;

  private static final long serialVersionUID = 1L;
  private static final String BAD_SPEED = "the speed is negative";
  private static final int FLEET = 100;
  private static final int CROWD = 50;

  // Speeds are in hundredths of a mile per hour.
  private static final long FREE_FLOW = 6_000;
  private static final long CONGESTED = 4_000;

  private static final Table<Long, Long> SPEEDS =
      Table.of("speeds", Types.LONG, Types.LONG).withDefault(FREE_FLOW);
  private static final Table<Long, Set<Integer>> VEHICLES =
      Table.of("vehicles", Types.LONG, Types.SET(Types.INT)).withDefault(new HashSet<>());

  private final Knobs knobs;
  private final KeyPicker picker;

  /** Makes the workload. */
  public TollProcessing(Knobs knobs) {
    knobs.requireLength("Toll Processing", LENGTH);
    knobs.requireOneRead("Toll Processing");
    this.knobs = knobs;
    this.picker = new KeyPicker(knobs);
  }

  /** The transactions of one report. */
  public enum Kind {
    ROAD_SPEED,
    VEHICLE_COUNT,
    TOLL_NOTIFICATION
  }

  /** A vehicle enters or leaves a segment. */
  public record Report(long index, Kind kind, long segment, int vehicle, boolean enters, long speed)
      implements Event {}

  @Override
  public Knobs knobs() {
    return knobs;
  }

  @Override
  public List<Table<Long, ?>> tables() {
    return List.of(SPEEDS, VEHICLES);
  }

  @Override
  public Report event(long index) {
    Draws draws = new Draws(knobs.seed(), index / 3);
    long segment = picker.key(draws, picker.place(draws), 0);
    int vehicle = draws.between(1, FLEET);
    boolean enters = draws.chance(0.5);
    // The three events share the report's draws, but each has its own chance of being spoilt.
    if (new Draws(knobs.seed(), ~index).chance(knobs.abortRatio())) {
      return new Report(index, Kind.ROAD_SPEED, segment, vehicle, enters, -1);
    }
    long turn = index % 3;
    Kind kind =
        turn == 0 ? Kind.ROAD_SPEED : turn == 1 ? Kind.VEHICLE_COUNT : Kind.TOLL_NOTIFICATION;
    return new Report(index, kind, segment, vehicle, enters, draws.between(0, 8_000));
  }

  @Override
  public TransactionFunction<Report, Outcome<Report, Long>> function(Style style) {
    Cost cost = knobs.cost();
    var declared =
        TransactionFunction.named("toll", Report.class).preProcess(TollProcessing::declare);
    return switch (style) {
      case PROCEDURE -> declared.procedure(Types.LONG, (report, tx) -> run(report, tx, cost));
      case OPERATIONS -> declared.operations(Types.LONG, (report, ops) -> plan(report, ops, cost));
    };
  }

  private static void declare(Report report, Keys keys) {
    switch (report.kind) {
      case ROAD_SPEED -> keys.write(SPEEDS, report.segment);
      case VEHICLE_COUNT -> keys.write(VEHICLES, report.segment);
      case TOLL_NOTIFICATION -> keys.read(SPEEDS, report.segment).read(VEHICLES, report.segment);
    }
  }

  private static @Nullable Long run(Report report, Transaction tx, Cost cost) {
    Long segment = report.segment;
    return switch (report.kind) {
      case ROAD_SPEED -> {
        Long average = averaged(tx.get(SPEEDS, segment), report, cost);
        tx.put(SPEEDS, segment, average);
        yield report.speed < 0 ? tx.abort(BAD_SPEED) : average;
      }
      case VEHICLE_COUNT -> {
        Set<Integer> vehicles = moved(tx.get(VEHICLES, segment), report, cost);
        tx.put(VEHICLES, segment, vehicles);
        yield (long) vehicles.size();
      }
      case TOLL_NOTIFICATION -> notice(tx.get(SPEEDS, segment), tx.get(VEHICLES, segment), cost);
    };
  }

  private static Operand<Long> plan(Report report, Operations ops, Cost cost) {
    Long segment = report.segment;
    return switch (report.kind) {
      case ROAD_SPEED ->
          ops.modify(SPEEDS, segment, average -> averaged(average, report, cost))
              .ensure(average -> report.speed >= 0, BAD_SPEED);
      case VEHICLE_COUNT ->
          ops.modify(VEHICLES, segment, vehicles -> moved(vehicles, report, cost))
              .map(vehicles -> (long) vehicles.size());
      case TOLL_NOTIFICATION ->
          ops.read(SPEEDS, segment)
              .with(
                  ops.read(VEHICLES, segment), (speed, vehicles) -> notice(speed, vehicles, cost));
    };
  }

  private static long averaged(long average, Report report, Cost cost) {
    return (7 * cost.spend(average) + report.speed) / 8;
  }

  /** Changes the set in place, which is safe because a transaction gets its own copy. */
  private static Set<Integer> moved(Set<Integer> vehicles, Report report, Cost cost) {
    int vehicle = (int) cost.spend(report.vehicle);
    if (report.enters) {
      vehicles.add(vehicle);
    } else {
      vehicles.remove(vehicle);
    }
    return vehicles;
  }

  /** Folds the toll with what it came from, because most tolls are 0. */
  private static long notice(long speed, Set<Integer> vehicles, Cost cost) {
    long excess = Math.max(0, cost.spend(vehicles.size()) - CROWD);
    long toll = cost.spend(speed) < CONGESTED ? 2 * excess * excess : 0;
    return fold(fold(toll, speed), vehicles.size());
  }

  @Override
  public Serial<Report> serial() {
    long[] speeds = new long[knobs.keys()];
    BitSet[] vehicles = new BitSet[knobs.keys()];
    Arrays.fill(speeds, FREE_FLOW);
    Arrays.setAll(vehicles, segment -> new BitSet());
    return report -> {
      if (report.speed < 0) {
        return REJECTED;
      }
      int segment = (int) report.segment;
      if (report.kind == Kind.ROAD_SPEED) {
        speeds[segment] += Math.floorDiv(report.speed - speeds[segment], 8);
        return speeds[segment];
      }
      if (report.kind == Kind.VEHICLE_COUNT) {
        vehicles[segment].set(report.vehicle, report.enters);
        return vehicles[segment].cardinality();
      }
      long count = vehicles[segment].cardinality();
      boolean jammed = speeds[segment] < CONGESTED && count > CROWD;
      long toll = jammed ? 2 * (count - CROWD) * (count - CROWD) : 0;
      return fold(fold(toll, speeds[segment]), count);
    };
  }
}
