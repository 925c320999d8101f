package io.flinktsp.internal.schedule;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.graph.Dag;
import io.flinktsp.internal.schedule.graph.GraphRun;
import io.flinktsp.internal.schedule.graph.Participants;
import io.flinktsp.internal.schedule.graph.Pass;
import io.flinktsp.internal.schedule.graph.Units;
import io.flinktsp.internal.txn.SplitTransaction;
import io.flinktsp.internal.txn.Worker;
import io.flinktsp.internal.window.grouping.KpaGrouping;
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
  private final KpaGrouping sorting;
  private final ScheduleStatistics statistics = new ScheduleStatistics();

  /** How long it last took to split a transaction. */
  private long splitNanos;

  /** How long an access last took to run. */
  private double accessNanos;

  GraphSchedule(Settings settings, List<Worker> workers, Coprocessor coprocessor) {
    this.workers = workers;
    this.coprocessor = coprocessor;
    sorting = new KpaGrouping(settings);
    contendedModel = new DecisionModel(settings, workers.size());
    restModel = new DecisionModel(settings, workers.size());
  }

  @Override
  public void run(Wave wave) throws Exception {
    run(wave, 0, accessNanos);
  }

  @Override
  public ScheduleStatistics statistics() {
    return statistics;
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
    List<TransactionGroup> groups =
        TransactionGroup.of(chains, workers.size(), workers.get(0)::canSplit);
    int work = 0;
    for (TransactionGroup group : groups) {
      work += group.shape.work();
    }
    List<Strategy> plans = new ArrayList<>(groups.size());
    for (TransactionGroup group : groups) {
      plans.add(modelOf(group).choose(group.shape, work, sampledNanos));
    }
    WaveGraph graph = new WaveGraph(chains, workers, statistics, split(wave, groups, plans));
    Participants participants = participants(chains::hashOf);
    List<List<Pass>> routes = new ArrayList<>(groups.size());
    int[] paths = new int[groups.size()];
    for (int i = 0; i < groups.size(); i++) {
      Strategy plan = plans.get(i);
      List<Dag> dags = graph.link(groups.get(i), plan.aborts);
      paths[i] = plan.splits() ? graph.criticalPathOf(dags) : groups.get(i).shape.criticalPath();
      routes.add(
          dags.stream().map(dag -> plan.passOver(dag, chains.count(), participants)).toList());
    }
    GraphRun graphRun = new GraphRun(participants, routes, graph::run);
    long constructNanos = System.nanoTime() - start;
    long redoneBefore = statistics.redoneOperations();

    graphRun.run(coprocessor);

    accessNanos = (double) graphRun.taskNanos() / work;
    long redone = statistics.redoneOperations() - redoneBefore;
    for (int i = 0; i < groups.size(); i++) {
      TransactionGroup group = groups.get(i);
      modelOf(group).learn(group.shape, group.abortRatio(), paths[i] + redone);
    }
    statistics.countGraph(
        plans, work, Math.max(paths[0], paths[paths.length - 1]), constructNanos, graphRun);
  }

  private DecisionModel modelOf(TransactionGroup group) {
    return group.contended ? contendedModel : restModel;
  }

  /** Lists the operations of the groups whose plans split, on all workers if that takes long. */
  private @Nullable SplitTransaction @Nullable [] split(
      Wave wave, List<TransactionGroup> groups, List<Strategy> plans) throws Exception {
    if (plans.stream().noneMatch(Strategy::splits)) {
      return null;
    }
    int[] positions =
        IntStream.range(0, groups.size())
            .filter(i -> plans.get(i).splits())
            .flatMap(i -> IntStream.range(0, groups.get(i).size()).map(groups.get(i)::position))
            .toArray();
    @Nullable SplitTransaction[] splits = new SplitTransaction[wave.size()];
    Dag tasks = new Dag();
    for (int first = 0; first < positions.length; first += TRANSACTIONS_PER_SPLITTING_TASK) {
      tasks.add(first, tasks.size());
    }
    GraphRun.Task task =
        (worker, first) -> {
          int end = Math.min(positions.length, first + TRANSACTIONS_PER_SPLITTING_TASK);
          for (int at = first; at < end; at++) {
            splits[positions[at]] = workers.get(worker).split(wave, positions[at]);
          }
        };
    long start = System.nanoTime();
    if (splitNanos * positions.length > MIN_SHARED_NANOS) {
      Participants participants = participants(RowKey::hash);
      Pass pass =
          new Pass(Units.single(tasks), TspOptions.Exploration.NON_STRUCTURED, participants);
      GraphRun graphRun = new GraphRun(participants, List.of(List.of(pass)), task);
      graphRun.run(coprocessor);
      splitNanos = graphRun.taskNanos() / positions.length;
    } else {
      for (int vertex = 0; vertex < tasks.size(); vertex++) {
        task.run(0, tasks.task(vertex));
      }
      splitNanos = (System.nanoTime() - start) / positions.length;
    }
    return splits;
  }

  private Participants participants(IntUnaryOperator hashOfChain) {
    return new Participants(workers.size(), coprocessor.placement(workers.size()), hashOfChain);
  }
}
