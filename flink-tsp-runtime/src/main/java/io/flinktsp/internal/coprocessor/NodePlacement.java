package io.flinktsp.internal.coprocessor;

import io.flinktsp.api.TspOptions.Sharing;
import io.flinktsp.internal.numa.NumaNode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Workers on nodes. A row's hash picks one of some fixed shares, each of which belongs to a node,
 * and then one of the workers that this node has now. So a row keeps its node when worker 0 moves
 * to another or the number of workers changes, as long as its node has any worker.
 */
final class NodePlacement implements WorkerPlacement {
  /** The hashes of one shard's rows need not be spread over all bits. */
  private static final int SPREAD = 0x9E3779B9;

  private final List<NumaNode> workers;
  private final Sharing sharing;
  private final int[][] workersOfShare;
  private final int[][] neighbours;
  private final boolean callerOwnsRows;

  /**
   * @param workers the node of each worker
   * @param shares the node of each equal share of the rows
   */
  NodePlacement(List<NumaNode> workers, List<NumaNode> shares, Sharing sharing) {
    this.workers = workers;
    this.sharing = sharing;
    workersOfShare = shares.stream().map(this::workersNearest).toArray(int[][]::new);
    neighbours =
        IntStream.range(0, workers.size()).mapToObj(this::rankOthers).toArray(int[][]::new);
    callerOwnsRows = Arrays.stream(workersOfShare).anyMatch(owners -> owners[0] == 0);
  }

  @Override
  public int homeOf(int rowHash) {
    long scaled = Integer.toUnsignedLong(rowHash * SPREAD) * workersOfShare.length;
    int[] owners = workersOfShare[(int) (scaled >>> Integer.SIZE)];
    return owners[(int) ((Integer.toUnsignedLong((int) scaled) * owners.length) >>> Integer.SIZE)];
  }

  @Override
  public int[] neighboursOf(int worker) {
    return neighbours[worker];
  }

  @Override
  public boolean mayHelp(int worker, int home) {
    // Worker 0 owns nothing while it is on a node without helpers, and would otherwise stand idle.
    if (worker == home || (worker == 0 && !callerOwnsRows)) {
      return true;
    }
    return switch (sharing) {
      case SHARED_NOTHING -> false;
      case SHARED_PER_SOCKET -> workers.get(worker).socket() == workers.get(home).socket();
      case SHARED_EVERYTHING -> true;
    };
  }

  private int[] workersNearest(NumaNode node) {
    int nearest = Collections.min(workers, node.nearestFirst()).id();
    return IntStream.range(0, workers.size())
        .filter(worker -> workers.get(worker).id() == nearest)
        .toArray();
  }

  /**
   * Among equals each worker begins with the next, so that thieves do not all meet at one victim.
   */
  private int[] rankOthers(int worker) {
    return IntStream.range(1, workers.size())
        .mapToObj(step -> (worker + step) % workers.size())
        .sorted(Comparator.comparing(workers::get, workers.get(worker).nearestFirst()))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
