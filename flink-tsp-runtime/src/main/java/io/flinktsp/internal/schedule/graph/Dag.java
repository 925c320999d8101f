package io.flinktsp.internal.schedule.graph;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Vertices, each with the earlier ones that it needs. Their numbers are thus an order in which one
 * thread could run them. One thread builds this, and any may read it afterwards.
 */
public final class Dag {
  public static final int NONE = -1;

  private int[] tasks = new int[16];
  private int[] chains = new int[16];

  /** The needs of vertex v are those from needStarts[v] up to needStarts[v + 1]. */
  private int[] needStarts = new int[17];

  private int[] needs = new int[16];
  private int edges;
  private int size;

  /** Makes the vertex that is added next wait for an earlier one, or with NONE does nothing. */
  public void need(int vertex) {
    if (vertex == NONE || (edges > needStarts[size] && needs[edges - 1] == vertex)) {
      return;
    }
    if (edges == needs.length) {
      needs = Arrays.copyOf(needs, 2 * edges);
    }
    needs[edges++] = vertex;
  }

  /**
   * Adds a vertex, and returns its number.
   *
   * @param task what the caller knows the vertex by
   * @param chain the number of the row whose chain it belongs to
   */
  public int add(int task, int chain) {
    if (size == tasks.length) {
      tasks = Arrays.copyOf(tasks, 2 * size);
      chains = Arrays.copyOf(chains, 2 * size);
      needStarts = Arrays.copyOf(needStarts, 2 * size + 1);
    }
    tasks[size] = task;
    chains[size] = chain;
    needStarts[size + 1] = edges;
    return size++;
  }

  public int size() {
    return size;
  }

  public int task(int vertex) {
    return tasks[vertex];
  }

  public int chain(int vertex) {
    return chains[vertex];
  }

  public int firstEdge(int vertex) {
    return needStarts[vertex];
  }

  public int endEdge(int vertex) {
    return needStarts[vertex + 1];
  }

  /** Returns the vertex that an edge waits for. */
  public int needed(int edge) {
    return needs[edge];
  }

  /** Returns, for each vertex, the most that the tasks on a path up to and with it weigh. */
  public int[] paths(IntUnaryOperator weightOfTask) {
    int[] paths = new int[size];
    for (int vertex = 0; vertex < size; vertex++) {
      for (int edge = firstEdge(vertex); edge < endEdge(vertex); edge++) {
        paths[vertex] = Math.max(paths[vertex], paths[needs[edge]]);
      }
      paths[vertex] += weightOfTask.applyAsInt(tasks[vertex]);
    }
    return paths;
  }

  /** Returns, for each vertex, the first of those that are connected with it. */
  public int[] connectedParts() {
    int[] parents = new int[size];
    for (int vertex = 0; vertex < size; vertex++) {
      int root = vertex;
      parents[vertex] = vertex;
      for (int edge = firstEdge(vertex); edge < endEdge(vertex); edge++) {
        int other = needs[edge];
        while (parents[other] != other) {
          parents[other] = parents[parents[other]];
          other = parents[other];
        }
        parents[Math.max(root, other)] = Math.min(root, other);
        root = Math.min(root, other);
      }
    }
    for (int vertex = 0; vertex < size; vertex++) {
      parents[vertex] = parents[parents[vertex]];
    }
    return parents;
  }

  /** Sorts the vertices by the length of the longest path that leads to each. */
  Buckets strata() {
    int[] ranks = paths(task -> 1);
    int count = 0;
    for (int vertex = 0; vertex < size; vertex++) {
      count = Math.max(count, ranks[vertex]--);
    }
    return new Buckets(ranks, size, count);
  }

  /** Sorts the edges by the vertex that they wait for. */
  Buckets edgesByNeed() {
    return new Buckets(needs, edges, size);
  }

  /** Returns, for each edge, the vertex that waits. */
  int[] waiters() {
    int[] waiters = new int[edges];
    for (int vertex = 0; vertex < size; vertex++) {
      Arrays.fill(waiters, firstEdge(vertex), endEdge(vertex), vertex);
    }
    return waiters;
  }
}
