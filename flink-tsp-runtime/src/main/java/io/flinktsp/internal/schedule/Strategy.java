package io.flinktsp.internal.schedule;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.schedule.graph.Dag;
import io.flinktsp.internal.schedule.graph.Participants;
import io.flinktsp.internal.schedule.graph.Pass;
import io.flinktsp.internal.schedule.graph.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A choice in each dimension, or the serial loop. There is one instance of each. */
final class Strategy {
  /** One worker takes the whole group. */
  static final Strategy SERIAL =
      new Strategy(
          TspOptions.Exploration.NON_STRUCTURED,
          TspOptions.Unit.CHAIN,
          TspOptions.Aborts.ISOLATED,
          "serial");

  /** All workers run transactions that declare nothing, and one validates them. */
  static final Strategy OPTIMISTIC =
      new Strategy(
          TspOptions.Exploration.NON_STRUCTURED,
          TspOptions.Unit.OPERATION,
          TspOptions.Aborts.ISOLATED,
          "optimistic");

  private static final List<Strategy> GRAPHS = new ArrayList<>();

  static {
    for (TspOptions.Exploration exploration : TspOptions.Exploration.values()) {
      for (TspOptions.Unit unit : TspOptions.Unit.values()) {
        for (TspOptions.Aborts aborts : TspOptions.Aborts.values()) {
          GRAPHS.add(
              new Strategy(exploration, unit, aborts, exploration + "/" + unit + "/" + aborts));
        }
      }
    }
  }

  final TspOptions.Exploration exploration;
  final TspOptions.Unit unit;
  final TspOptions.Aborts aborts;

  private final String name;

  private Strategy(
      TspOptions.Exploration exploration,
      TspOptions.Unit unit,
      TspOptions.Aborts aborts,
      String name) {
    this.exploration = exploration;
    this.unit = unit;
    this.aborts = aborts;
    this.name = name.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static Strategy of(
      TspOptions.Exploration exploration, TspOptions.Unit unit, TspOptions.Aborts aborts) {
    for (Strategy plan : GRAPHS) {
      if (plan.exploration == exploration && plan.unit == unit && plan.aborts == aborts) {
        return plan;
      }
    }
    throw new AssertionError();
  }

  boolean splits() {
    return aborts != TspOptions.Aborts.ISOLATED;
  }

  /** Cuts a graph into this plan's units, and prepares their exploration. */
  Pass passOver(Dag dag, int chains, Participants participants) {
    Units units =
        this == SERIAL
            ? Units.whole(dag)
            : unit == TspOptions.Unit.CHAIN ? Units.chains(dag, chains) : Units.single(dag);
    return new Pass(units, exploration, participants);
  }

  @Override
  public String toString() {
    return name;
  }

  static List<Strategy> all() {
    return Stream.concat(Stream.of(SERIAL, OPTIMISTIC), GRAPHS.stream()).toList();
  }
}
