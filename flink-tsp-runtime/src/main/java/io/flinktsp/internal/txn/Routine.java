package io.flinktsp.internal.txn;

import io.flinktsp.api.Links;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One worker's view of a function and its links, with all names looked up. */
final class Routine {
  /** A way to another routine. The least delay counts for follow-ups only. */
  record Edge(Kind kind, Routine target, Duration leastDelay) {
    enum Kind {
      NESTED,
      TRIGGERED,
      SCHEDULED
    }
  }

  final TransactionFunction<?, ?> function;
  final Steps steps;
  final int rank;
  final boolean declaresNothing;

  /** The table whose expired rows are this one's events, or {@link Flows#NONE}. */
  final int expiringTable;

  /** See {@link Flows#partitionTableOf}. */
  final int partitionTable;

  private final boolean hidden;
  private final Map<String, Edge> edges = new HashMap<>();
  private final Map<String, WindowAccess> windows = new HashMap<>();

  /** The routine that files this one's events, if they are batched. */
  @Nullable Routine collector;

  /** The routine that runs in the place of this one, for a batch or an expired row. */
  @Nullable Routine members;

  private Routine(TransactionFunction<?, ?> function, Steps steps, Flows flows) {
    this.function = function;
    expiringTable = flows.expiringTableOf(steps.input);
    this.steps = steps;
    partitionTable = flows.partitionTableOf(steps.input);
    rank = flows.rankOf(steps.input);
    hidden = flows.isHidden(steps.input);
    declaresNothing = flows.declaresNothing(steps.input);
  }

  /** Returns the routine of each function. */
  static Routine[] allOf(Definition definition, Serializers serializers) {
    Flows flows = new Flows(definition);
    Routine[] routines = new Routine[definition.functions().size()];
    Arrays.setAll(
        routines,
        index ->
            new Routine(
                definition.functions().get(index),
                new Steps(definition, serializers, index),
                flows));
    for (int index = 0; index < routines.length; index++) {
      routines[index].link(definition.functions().get(index).links(), flows, routines);
    }
    return routines;
  }

  /** Tells whether this is the hidden routine that closes batches, if it has a place of its own. */
  boolean isCloser() {
    return hidden && members == null;
  }

  /** Tells whether a transaction's operations can be listed, and run, ahead of its turn. */
  boolean canSplit() {
    return collector == null && !declaresNothing && steps.canSplit();
  }

  @Nullable Edge edgeTo(TransactionFunction<?, ?> function) {
    return edges.get(function.name());
  }

  @Nullable WindowAccess window(SlidingWindow<?> window) {
    return windows.get(window.name());
  }

  private void link(Links links, Flows flows, Routine[] routines) {
    for (TransactionFunction<?, ?> next : links.next()) {
      Edge.Kind kind = links.nested().contains(next) ? Edge.Kind.NESTED : Edge.Kind.TRIGGERED;
      edges.put(next.name(), new Edge(kind, routines[flows.indexOf(next.name())], Duration.ZERO));
    }
    for (Links.FollowUp followUp : links.scheduled()) {
      String name = followUp.function().name();
      edges.put(
          name,
          new Edge(Edge.Kind.SCHEDULED, routines[flows.indexOf(name)], followUp.leastDelay()));
    }
    if (links.ownDelay() != null) {
      edges.put(function.name(), new Edge(Edge.Kind.SCHEDULED, this, links.ownDelay()));
    }
    for (SlidingWindow<?> window : links.windows()) {
      windows.put(window.name(), new WindowAccess(window, flows));
    }
    int collectorIndex = flows.collectorOf(steps.input);
    collector = collectorIndex == Flows.NONE ? null : routines[collectorIndex];
    int membersIndex = flows.membersOf(steps.input);
    members = membersIndex == Flows.NONE ? null : routines[membersIndex];
  }
}
