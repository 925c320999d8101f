package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Runs {@code tsp.simulation.seeds} seeds from {@code tsp.simulation.seed} on. Given only the
 * latter, it runs that one.
 */
class SimulationTest {
  private static final int DEFAULT_SEEDS = 200;

  /** So many seeds show how often each situation is met. The profile {@code long} runs them. */
  private static final int ENOUGH_SEEDS = 3000;

  @Test
  void everySeedEndsWithTheSerialResult() {
    Set<Situation> expected = EnumSet.allOf(Situation.class);
    expected.removeAll(Situation.ofTheRunner());
    runCampaign(false, expected);
  }

  @Test
  void everySeedWithOverlapEndsWithTheSerialResult() {
    runCampaign(true, Situation.ofTheRunner());
  }

  /** In this seed a timer far ahead joins the backlog before earlier ones have scheduled theirs. */
  @Test
  void followUpsOfOnePartitionAndTimestampKeepTheirOrder() {
    assertThat(new Simulation(66_765, false).run().completed.frontier()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aSeedAlwaysRunsTheSameWay() {
    for (long seed = 0; seed < 100; seed++) {
      Simulation first = new Simulation(seed / 2, seed % 2 == 1).run();
      Simulation second = new Simulation(seed / 2, seed % 2 == 1).run();
      assertThat(second.steps()).isEqualTo(first.steps());
      assertThat(second.completed.verdicts).isEqualTo(first.completed.verdicts);
    }
  }

  private static void runCampaign(boolean overlapping, Set<Situation> expected) {
    Long given = number("tsp.simulation.seed");
    Long wanted = number("tsp.simulation.seeds");
    long first = given == null ? 0 : given;
    long seeds = wanted != null ? wanted : given == null ? DEFAULT_SEEDS : 1;
    assertThat(seeds).as("tsp.simulation.seeds").isPositive();

    Map<Situation, Long> seedsWith = new EnumMap<>(Situation.class);
    long steps = 0;
    for (long done = 0; done < seeds; done++) {
      Simulation simulation = new Simulation(first + done, overlapping).run();
      simulation.seen.forEach(situation -> seedsWith.merge(situation, 1L, Long::sum));
      steps += simulation.steps();
    }

    System.out.printf(
        "%d seeds from %d took %d steps and met %s%n", seeds, first, steps, seedsWith);
    if (seeds >= ENOUGH_SEEDS) {
      for (Situation situation : expected) {
        assertThat(seedsWith.getOrDefault(situation, 0L))
            .as("seeds with %s", situation)
            .isGreaterThan(seeds / 50);
      }
    }
  }

  /** {@code Long.getLong} would take a mistyped number for none, and run something else. */
  private static Long number(String property) {
    String text = System.getProperty(property);
    try {
      return text == null ? null : Long.valueOf(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(property + " is '" + text + "', not a whole number", e);
    }
  }
}
