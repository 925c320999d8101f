package io.flinktsp.internal.engine;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.graph.Dag;
import io.flinktsp.internal.graph.Expedition;
import io.flinktsp.internal.graph.Pass;
import io.flinktsp.internal.graph.Seats;
import io.flinktsp.internal.graph.Units;
import io.flinktsp.internal.row.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a wave on all workers, each of its groups by the plan that the model picks. */
final class GraphSchedule implements Schedule {
  private static final int TRANSACTIONS_PER_SPLITTING_TASK = 32;

  /** Less work than this does not repay waking the helpers. */
  static final long MIN_SHARED_NANOS = 100_000;

  private final List<Worker> workers;
  private final Coprocessor coprocessor;
  private final DecisionModel contendedModel;
  private final DecisionModel restModel;
  private final Sorting sorting;
  private final Logbook logbook = new Logbook();

  /** How long it last took to split a transaction. */
  private long splitNanos;

  /** How long an access last took to run. */
  private double accessNanos;

  GraphSchedule(Settings settings, List<Worker> workers, Coprocessor coprocessor) {
    this.workers = workers;
    this.coprocessor = coprocessor;
    sorting = new Sorting(settings);
    contendedModel = new DecisionModel(settings, workers.size());
    restModel = new DecisionModel(settings, workers.size());
  }

  @Override
  public void run(Wave wave) throws Exception {
    run(wave, 0, accessNanos);
  }

  @Override
  public Logbook logbook() {
    return logbook;
  }

  @Override
  public void close() {
    sorting.close();
  }

  /** Runs the rest of a wave, whose transactions before {@code from} took so long per access. */
  void run(Wave wave, int from, double sampledNanos) throws Exception {
    if (from == wave.size()) {
      return;
    }
    long start = System.nanoTime();
    Chains chains = new Chains(wave, from, sorting);
    List<Group> groups = Group.of(chains, workers.size(), workers.get(0)::canSplit);
    int work = 0;
    for (Group group : groups) {
      work += group.shape.work();
    }
    List<Plan> plans = new ArrayList<>(groups.size());
    for (Group group : groups) {
      plans.add(modelOf(group).choose(group.shape, work, sampledNanos));
    }
    WaveGraph graph = new WaveGraph(chains, workers, logbook, split(wave, groups, plans));
    Seats seats = seats(chains::hashOf);
    List<List<Pass>> routes = new ArrayList<>(groups.size());
    int[] paths = new int[groups.size()];
    for (int i = 0; i < groups.size(); i++) {
      Plan plan = plans.get(i);
      List<Dag> dags = graph.link(groups.get(i), plan.aborts);
      paths[i] = plan.splits() ? graph.criticalPathOf(dags) : groups.get(i).shape.criticalPath();
      routes.add(dags.stream().map(dag -> plan.passOver(dag, chains.count(), seats)).toList());
    }
    Expedition expedition = new Expedition(seats, routes, graph::run);
    long constructNanos = System.nanoTime() - start;
    long redoneBefore = logbook.redoneOperations();

    expedition.run(coprocessor);

    accessNanos = (double) expedition.taskNanos() / work;
    long redone = logbook.redoneOperations() - redoneBefore;
    for (int i = 0; i < groups.size(); i++) {
      Group group = groups.get(i);
      modelOf(group).learn(group.shape, group.abortRatio(), paths[i] + redone);
    }
    logbook.countGraph(
        plans, work, Math.max(paths[0], paths[paths.length - 1]), constructNanos, expedition);
  }

  private DecisionModel modelOf(Group group) {
    return group.contended ? contendedModel : restModel;
  }

  /** Lists the operations of the groups whose plans split, on all workers if that takes long. */
  private @Nullable Split @Nullable [] split(Wave wave, List<Group> groups, List<Plan> plans)
      throws Exception {
    if (plans.stream().noneMatch(Plan::splits)) {
      return null;
    }
    int[] positions =
        IntStream.range(0, groups.size())
            .filter(i -> plans.get(i).splits())
            .flatMap(i -> IntStream.range(0, groups.get(i).size()).map(groups.get(i)::position))
            .toArray();
    @Nullable Split[] splits = new Split[wave.size()];
    Dag tasks = new Dag();
    for (int first = 0; first < positions.length; first += TRANSACTIONS_PER_SPLITTING_TASK) {
      tasks.add(first, tasks.size());
    }
    Expedition.Task task =
        (seat, first) -> {
          int end = Math.min(positions.length, first + TRANSACTIONS_PER_SPLITTING_TASK);
          for (int at = first; at < end; at++) {
            splits[positions[at]] = workers.get(seat).split(wave, positions[at]);
          }
        };
    long start = System.nanoTime();
    if (splitNanos * positions.length > MIN_SHARED_NANOS) {
      Seats seats = seats(RowKey::hash);
      Pass pass = new Pass(Units.single(tasks), TspOptions.Exploration.NON_STRUCTURED, seats);
      Expedition expedition = new Expedition(seats, List.of(List.of(pass)), task);
      expedition.run(coprocessor);
      splitNanos = expedition.taskNanos() / positions.length;
    } else {
      for (int vertex = 0; vertex < tasks.size(); vertex++) {
        task.run(0, tasks.task(vertex));
      }
      splitNanos = (System.nanoTime() - start) / positions.length;
    }
    return splits;
  }

  private Seats seats(IntUnaryOperator hashOfChain) {
    return new Seats(workers.size(), coprocessor.seating(workers.size()), hashOfChain);
  }
}
