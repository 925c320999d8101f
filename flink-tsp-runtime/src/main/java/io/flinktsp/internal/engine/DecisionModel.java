package io.flinktsp.internal.engine;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Settings;
import java.util.List;
import java.util.Objects;

/** Picks a plan for each group of a wave. */
final class DecisionModel {
  private final Settings.Graph fixed;

  DecisionModel(Settings settings, int workers) {
    fixed = settings.graph();
  }

  List<Plan> choose(List<Group> groups, double accessNanos) {
    return groups.stream()
        .map(
            group ->
                Plan.of(
                    Objects.requireNonNullElse(
                        fixed.exploration(), TspOptions.Exploration.NON_STRUCTURED),
                    Objects.requireNonNullElse(fixed.unit(), TspOptions.Unit.OPERATION),
                    Objects.requireNonNullElse(fixed.aborts(), TspOptions.Aborts.ISOLATED)))
        .toList();
  }

  void learn(List<Group> groups) {}
}
