package io.flinktsp.internal.schedule;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.graph.Dag;
import io.flinktsp.internal.txn.Speculation;
import io.flinktsp.internal.txn.SplitTransaction;
import io.flinktsp.internal.txn.Worker;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The task precedence graph of one wave, and what its vertices do.
 *
 * <p>Each transaction has a vertex for its turn, which needs the turns before it in its {@link
 * Chains} and runs it on committed values. That alone gives the serial result. A {@link
 * SplitTransaction} transaction also has a vertex for each operation, which makes a {@link
 * Speculation} ahead of the turn. Such a vertex needs the one that writes its row's previous
 * version (temporal), and those that make its operands (parametric). The turn needs all of them
 * (logical).
 *
 * <p>With eager aborts, operations and turns are one graph, and a transaction that seems to abort
 * withdraws its versions at once. With lazy aborts, all operations run first, in a graph of their
 * own, and the turns then sort out what the aborts have affected.
 */
final class WaveGraph {
  /** A task is a position, and in these low bits 0 for the turn or a vertex of its split plus 1. */
  private static final int PART_BITS =
      Integer.numberOfTrailingZeros(SplitTransaction.MAX_NODES) + 1;

  private final Chains chains;
  private final Wave wave;
  private final List<Worker> workers;
  private final ScheduleStatistics statistics;
  private final @Nullable SplitTransaction[] splits;
  private final @Nullable Versions versions;

  /** By position: whether later operations watch the transaction's fate. */
  private final boolean[] eager;

  /** By vertex of the chains' graph: the transaction's turn in the graph of its group. */
  private final int[] turns;

  /** By chain: the vertex that makes the latest version so far, plus one. */
  private final int[] producers;

  /** Takes the transactions that are split, by position, or null if no plan splits. */
  WaveGraph(
      Chains chains,
      List<Worker> workers,
      ScheduleStatistics statistics,
      @Nullable SplitTransaction @Nullable [] splits) {
    this.chains = chains;
    this.workers = workers;
    this.statistics = statistics;
    wave = chains.wave();
    this.splits = splits != null ? splits : new SplitTransaction[wave.size()];
    versions = splits != null ? new Versions(wave, chains.count()) : null;
    producers = new int[splits != null ? chains.count() : 0];
    eager = new boolean[wave.size()];
    turns = new int[chains.transactions().size()];
  }

  /** Links a group's vertices, and returns the graphs that are to run one after the other. */
  List<Dag> link(TransactionGroup group, TspOptions.Aborts aborts) {
    Dag transactions = chains.transactions();
    Dag main = new Dag();
    Dag operations = aborts == TspOptions.Aborts.LAZY ? new Dag() : main;
    for (int member = 0; member < group.size(); member++) {
      int vertex = group.vertex(member);
      int position = group.position(member);
      SplitTransaction split = splits[position];
      eager[position] = aborts == TspOptions.Aborts.EAGER;
      int first = operations.size();
      if (split != null) {
        linkOperations(position, split, operations, transactions.chain(vertex));
      }
      for (int own = first; eager[position] && own < main.size(); own++) {
        main.need(own);
      }
      for (int edge = transactions.firstEdge(vertex); edge < transactions.endEdge(vertex); edge++) {
        main.need(turns[transactions.needed(edge)]);
      }
      turns[vertex] = main.add(position << PART_BITS, transactions.chain(vertex));
      if (eager[position] && split == null) {
        linkWhole(position, turns[vertex]);
      }
    }
    return operations == main ? List.of(main) : List.of(operations, main);
  }

  /** Returns the operations on rows that must follow one another, if none has to be redone. */
  int criticalPathOf(List<Dag> dags) {
    return dags.stream()
        .mapToInt(dag -> Arrays.stream(dag.paths(this::weightOf)).max().orElse(0))
        .sum();
  }

  private int weightOf(int task) {
    SplitTransaction split = splits[positionOf(task)];
    if (split == null) {
      return wave.workOf(positionOf(task));
    }
    return partOf(task) > 0 && split.operationOf(partOf(task) - 1).row != Dag.NONE ? 1 : 0;
  }

  void run(int workerIndex, int task) throws Exception {
    int position = positionOf(task);
    int part = partOf(task);
    SplitTransaction split = splits[position];
    if (part > 0) {
      guess(workers.get(workerIndex), position, requireNonNull(split), part - 1);
      return;
    }
    if (split == null) {
      workers.get(workerIndex).run(wave, position);
    } else {
      long start = System.nanoTime();
      workers.get(workerIndex).run(wave, position, split.list);
      statistics.countTurn(split.redone(), System.nanoTime() - start);
    }
    if (eager[position]) {
      publishCommitted(workers.get(workerIndex), position);
    }
  }

  private void linkOperations(int position, SplitTransaction split, Dag dag, int chainOfTurn) {
    int first = dag.size();
    for (int vertex = 0; vertex < split.vertices(); vertex++) {
      int self = vertex;
      split.forEachNeed(vertex, other -> dag.need(other == self ? Dag.NONE : first + other));
      Speculation operation = split.operationOf(vertex);
      int access = wave.firstAccess(position) + operation.row;
      int chain = operation.row == Dag.NONE ? chainOfTurn : chains.chainOf(access);
      if (operation.row != Dag.NONE && operation.earlier == null) {
        dag.need(producers[chain] - 1);
        versions().link(access, chain, workers.get(0).committed(wave, position, access));
      }
      int added = dag.add(position << PART_BITS | (vertex + 1), chain);
      if (split.publishes(vertex)) {
        versions().linkWrite(access, chain, position);
        producers[chain] = added + 1;
      }
    }
  }

  /** A transaction that is not split makes its versions in its turn. */
  private void linkWhole(int position, int turn) {
    for (int access = wave.firstAccess(position);
        access < wave.firstAccess(position + 1);
        access++) {
      if (wave.isWrite(position, access)) {
        int chain = chains.chainOf(access);
        versions().link(access, chain, workers.get(0).committed(wave, position, access));
        versions().linkWrite(access, chain, position);
        producers[chain] = turn + 1;
      }
    }
  }

  private void guess(Worker worker, int position, SplitTransaction split, int vertex) {
    if (versions().isAborted(position)) {
      return;
    }
    Speculation operation = split.operationOf(vertex);
    int access = operation.row == Dag.NONE ? Dag.NONE : wave.firstAccess(position) + operation.row;
    Object version =
        operation.earlier != null
            ? operation.earlier.left()
            : access == Dag.NONE ? null : versions().before(access, chains.chainOf(access));
    if (!worker.guess(wave, position, access, split, vertex, version)) {
      versions().setAborted(position, eager[position]);
    } else if (split.publishes(vertex)) {
      versions().publish(access, operation.left());
    }
  }

  private void publishCommitted(Worker worker, int position) {
    for (int access = wave.firstAccess(position);
        access < wave.firstAccess(position + 1);
        access++) {
      if (wave.isWrite(position, access)) {
        versions().publish(access, worker.committed(wave, position, access));
      }
    }
    versions().setAborted(position, false);
  }

  private static int positionOf(int task) {
    return task >>> PART_BITS;
  }

  private static int partOf(int task) {
    return task & ((1 << PART_BITS) - 1);
  }

  private Versions versions() {
    return requireNonNull(versions);
  }
}
