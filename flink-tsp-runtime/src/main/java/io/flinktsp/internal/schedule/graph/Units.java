package io.flinktsp.internal.schedule.graph;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A graph cut into the pieces that a worker takes at once. The pieces form a graph of their own,
 * and within each the vertices run in their order. Immutable.
 */
public final class Units {
  private final Dag vertices;
  private final Dag units;

  /** Null if each vertex is a unit. */
  private final @Nullable Buckets members;

  private Units(Dag vertices, Dag units, @Nullable Buckets members) {
    this.vertices = vertices;
    this.units = units;
    this.members = members;
  }

  /** Makes a unit of each vertex. */
  public static Units single(Dag vertices) {
    return new Units(vertices, vertices, null);
  }

  /** Makes one unit of everything. */
  public static Units whole(Dag vertices) {
    return merged(vertices, new int[vertices.size()], Math.min(1, vertices.size()));
  }

  /** Makes a unit of each chain, or of several where they need each other in a cycle. */
  public static Units chains(Dag vertices, int chainCount) {
    int[] unitOf = new int[vertices.size()];
    Arrays.setAll(unitOf, vertices::chain);
    Cycles cycles = new Cycles(vertices, new Buckets(unitOf, unitOf.length, chainCount));
    Arrays.setAll(unitOf, vertex -> cycles.groupOf(vertices.chain(vertex)));
    return merged(vertices, unitOf, cycles.groups());
  }

  /** Returns the graph of the units. */
  public Dag dag() {
    return units;
  }

  /** Passes on the task of each of the unit's vertices. */
  void run(int worker, int unit, GraphRun.Task task) throws Exception {
    if (members == null) {
      task.run(worker, vertices.task(unit));
      return;
    }
    for (int at = members.first(unit); at < members.end(unit); at++) {
      task.run(worker, vertices.task(members.member(at)));
    }
  }

  /** No vertex may need one of a later unit. */
  private static Units merged(Dag vertices, int[] unitOf, int count) {
    Buckets members = new Buckets(unitOf, unitOf.length, count);
    Dag units = new Dag();
    for (int unit = 0; unit < count; unit++) {
      for (int at = members.first(unit); at < members.end(unit); at++) {
        int vertex = members.member(at);
        for (int edge = vertices.firstEdge(vertex); edge < vertices.endEdge(vertex); edge++) {
          int needed = unitOf[vertices.needed(edge)];
          units.need(needed == unit ? Dag.NONE : needed);
        }
      }
      units.add(unit, vertices.chain(members.member(members.first(unit))));
    }
    return new Units(vertices, units, members);
  }
}
