package io.flinktsp.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Settings;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class DecisionModelTest {
  private static final int WORK = 4_000;
  private static final double COSTLY = 10_000;

  private static final Shape SCATTERED = shape(8, 4, 16);
  private static final Shape MIXED = shape(80, 20, WORK);
  private static final Shape SKEWED = shape(1_000, 400, WORK);
  private static final Shape ONE_ROW_IN_ALL = shape(WORK, 1_000, WORK);
  private static final Shape ONE_ROW_ALONE = shape(WORK, WORK, WORK);

  private final DecisionModel model = modelWith(new Configuration());

  @Test
  void eachShapeGetsItsPlan() {
    assertThat(first(SCATTERED, COSTLY)).isEqualTo("depth-first/operation/isolated");
    assertThat(first(SCATTERED, 500)).isEqualTo("non-structured/chain/isolated");
    assertThat(first(MIXED, COSTLY)).isEqualTo("depth-first/operation/isolated");
    assertThat(first(SKEWED, 500)).isEqualTo("non-structured/operation/isolated");
    assertThat(first(ONE_ROW_IN_ALL, COSTLY)).isEqualTo("non-structured/operation/eager");
    assertThat(first(ONE_ROW_IN_ALL, 500)).isEqualTo("serial");
    assertThat(first(ONE_ROW_ALONE, COSTLY)).isEqualTo("serial");
  }

  @Test
  void aFixedDimensionStaysAndTheOthersArePicked() {
    DecisionModel lazy =
        modelWith(new Configuration().set(TspOptions.GRAPH_ABORTS, TspOptions.Aborts.LAZY));

    assertThat(lazy.choose(MIXED, WORK, COSTLY)).hasToString("depth-first/operation/lazy");
  }

  @Test
  void wavesOnBothSidesOfAThresholdChangeNothing() {
    for (int wave = 0; wave < 100; wave++) {
      assertThat(model.choose(wave % 3 == 0 ? SKEWED : MIXED, WORK, COSTLY))
          .hasToString("non-structured/operation/isolated");
    }
  }

  @Test
  void aLastingChangeIsFollowedInTheThirdWave() {
    model.choose(SKEWED, WORK, COSTLY);

    assertThat(
            IntStream.range(0, 3).mapToObj(wave -> model.choose(MIXED, WORK, COSTLY).exploration))
        .containsExactly(
            TspOptions.Exploration.NON_STRUCTURED,
            TspOptions.Exploration.NON_STRUCTURED,
            TspOptions.Exploration.DEPTH_FIRST);
  }

  @Test
  void splittingGoesOnOnlyWhileItShortensThePathAndFewAbort() {
    assertThat(splitWavesOfAThousand(0, 1_000)).isEqualTo(1_000);
    assertThat(splitWavesOfAThousand(0, WORK)).isBetween(1, 30);
    assertThat(splitWavesOfAThousand(0.9, 1_000)).isBetween(1, 5);
  }

  @Test
  void graphsThatLoseAreTriedEverMoreRarelyAndThoseThatWinAreKept() {
    assertThat(graphWavesOfTenThousand(50, 10)).isZero();
    assertThat(graphWavesOfTenThousand(300, 400)).isBetween(8, 100);
    assertThat(graphWavesOfTenThousand(300, 200)).isEqualTo(10_000);
    assertThat(graphWavesOfTenThousand(COSTLY, 2 * COSTLY)).isEqualTo(10_000);
  }

  private static int graphWavesOfTenThousand(double serialNanos, double graphNanos) {
    Payoff payoff = new Payoff();
    int graphs = 0;
    for (int wave = 0; wave < 10_000; wave++) {
      payoff.beginWave();
      if (payoff.favoursGraph(serialNanos)) {
        payoff.countGraphWave(serialNanos, graphNanos);
        graphs++;
      } else {
        payoff.countSerialWave();
      }
    }
    return graphs;
  }

  private static int splitWavesOfAThousand(double abortRatio, int path) {
    DecisionModel model = modelWith(new Configuration());
    int split = 0;
    for (int wave = 0; wave < 1_000; wave++) {
      split += model.choose(ONE_ROW_IN_ALL, WORK, COSTLY).splits() ? 1 : 0;
      model.learn(ONE_ROW_IN_ALL, abortRatio, path);
    }
    return split;
  }

  private static String first(Shape shape, double accessNanos) {
    return modelWith(new Configuration()).choose(shape, WORK, accessNanos).toString();
  }

  private static Shape shape(int criticalPath, int longestChain, int largestPart) {
    return new Shape(1_000, 1_000, WORK, criticalPath, longestChain, largestPart);
  }

  private static DecisionModel modelWith(Configuration options) {
    return new DecisionModel(Settings.of(options, options), 2);
  }
}
