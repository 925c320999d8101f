package io.flinktsp.internal.txn;

import io.flinktsp.api.Links;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One worker's view of a function and its links, with all names looked up. */
final class Stage {
  /** A way to another stage. The least delay counts for follow-ups only. */
  record Edge(Kind kind, Stage target, Duration leastDelay) {
    enum Kind {
      NESTED,
      TRIGGERED,
      SCHEDULED
    }
  }

  final Steps steps;
  final int rank;
  private final boolean hidden;
  private final Map<String, Edge> edges = new HashMap<>();
  private final Map<String, WindowAccess> windows = new HashMap<>();

  /** The stage that files this one's events, if they are batched. */
  @Nullable Stage collector;

  /** The stage whose batches are this one's events, if they are. */
  @Nullable Stage members;

  private Stage(Steps steps, Flows flows) {
    this.steps = steps;
    rank = flows.rankOf(steps.input);
    hidden = flows.isHidden(steps.input);
  }

  /** Returns the stage of each function. */
  static Stage[] allOf(Definition definition, Flows flows, Steps[] steps) {
    Stage[] stages = new Stage[steps.length];
    Arrays.setAll(stages, index -> new Stage(steps[index], flows));
    for (int index = 0; index < stages.length; index++) {
      stages[index].link(definition.functions().get(index).links(), flows, stages);
    }
    return stages;
  }

  /** Tells whether this is the hidden stage that closes batches, if it has a place of its own. */
  boolean isCloser() {
    return hidden && members == null;
  }

  @Nullable Edge edgeTo(TransactionFunction<?, ?> function) {
    return edges.get(function.name());
  }

  @Nullable WindowAccess window(SlidingWindow<?> window) {
    return windows.get(window.name());
  }

  private void link(Links links, Flows flows, Stage[] stages) {
    for (TransactionFunction<?, ?> next : links.next()) {
      Edge.Kind kind = links.nested().contains(next) ? Edge.Kind.NESTED : Edge.Kind.TRIGGERED;
      edges.put(next.name(), new Edge(kind, stages[flows.indexOf(next.name())], Duration.ZERO));
    }
    for (Links.FollowUp followUp : links.scheduled()) {
      String name = followUp.function().name();
      edges.put(
          name, new Edge(Edge.Kind.SCHEDULED, stages[flows.indexOf(name)], followUp.leastDelay()));
    }
    for (SlidingWindow<?> window : links.windows()) {
      windows.put(window.name(), new WindowAccess(window, flows));
    }
    int collectorIndex = flows.collectorOf(steps.input);
    collector = collectorIndex == Flows.NONE ? null : stages[collectorIndex];
    int membersIndex = flows.membersOf(steps.input);
    members = membersIndex == Flows.NONE ? null : stages[membersIndex];
  }
}
