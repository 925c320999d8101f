package io.flinktsp.internal.route;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Bundle;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ContentionPolicyTest {
  private static final int SHARDS = 4;
  private static final int BUNDLE_SIZE = 100;
  private static final int FEW_KEYS = 40;
  private static final int MANY_KEYS = 10_000_000;
  private static final int CHEAP = 100;
  private static final int COSTLY = 10_000_000;

  private final SplittableRandom random = new SplittableRandom(1);
  private long transactionNanos;
  private final ContentionPolicy policy = new ContentionPolicy(SHARDS, () -> transactionNanos);

  @Test
  void gathersUnderContentionWithCheapFunctions() {
    assertThat(homesAfterAWhile(FEW_KEYS, CHEAP)).containsExactly(0);
  }

  @Test
  void spreadsUnderContentionWithCostlyFunctions() {
    assertThat(homesAfterAWhile(FEW_KEYS, COSTLY)).hasSize(SHARDS);
  }

  @Test
  void spreadsWithCheapFunctionsWithoutContention() {
    assertThat(homesAfterAWhile(MANY_KEYS, CHEAP)).hasSize(SHARDS);
  }

  @Test
  void changesBackAndForthWithTheCost() {
    assertThat(homesAfterAWhile(FEW_KEYS, CHEAP)).containsExactly(0);
    assertThat(homesAfterAWhile(FEW_KEYS, COSTLY)).hasSize(SHARDS);
    assertThat(homesAfterAWhile(FEW_KEYS, CHEAP)).containsExactly(0);
  }

  @Test
  void changesBackAndForthWithTheContention() {
    assertThat(homesAfterAWhile(FEW_KEYS, CHEAP)).containsExactly(0);
    assertThat(homesAfterAWhile(MANY_KEYS, CHEAP)).hasSize(SHARDS);
    assertThat(homesAfterAWhile(FEW_KEYS, CHEAP)).containsExactly(0);
  }

  @Test
  void prefersTheOwnerOfAWrittenRowAndThenOfTheHottest() {
    Bundle bundle = new Bundle(0, 0, 0);
    add(bundle, 1, 2);
    add(bundle, 2, 3);

    assertThat(homesOf(bundle)).containsExactly(2, 2);
  }

  @Test
  void coldTransactionsMakeUpForAHotRowWhichStaysAtHome() {
    transactionNanos = COSTLY;
    Bundle bundle = new Bundle(0, 0, 0);
    for (int index = 0; index < 20_000; index++) {
      add(bundle, random.nextInt(1, MANY_KEYS), index % 5 == 0 ? 0 : random.nextInt(MANY_KEYS));
    }
    int[] homes = homesOf(bundle);

    assertThat(IntStream.range(100, 4_000).map(hot -> homes[5 * hot])).containsOnly(0);
    // By the written row alone, shard 0 would get two in five.
    assertThat(IntStream.of(homes).filter(home -> home == 0).count()).isBetween(4_500L, 5_500L);
  }

  @Test
  void dealsOutTransactionsWithNoKeys() {
    Bundle bundle = new Bundle(0, 0, 0);
    IntStream.range(0, SHARDS).forEach(index -> bundle.add(0, 0, "event"));

    assertThat(homesOf(bundle)).containsExactlyInAnyOrder(0, 1, 2, 3);
  }

  /**
   * Sends enough traffic for a few decisions, and returns the shards that the last bundle went to.
   */
  private int[] homesAfterAWhile(int keys, int nanos) {
    transactionNanos = nanos;
    int[] homes = {};
    for (int sent = 0; sent < 500_000; sent += BUNDLE_SIZE) {
      Bundle bundle = new Bundle(0, BUNDLE_SIZE, 2 * BUNDLE_SIZE);
      while (bundle.size() < BUNDLE_SIZE) {
        int read = random.nextInt(keys);
        add(bundle, read, (read + random.nextInt(1, keys)) % keys);
      }

      homes = homesOf(bundle);
    }
    return IntStream.of(homes).distinct().toArray();
  }

  private int[] homesOf(Bundle bundle) {
    int[] owners = new int[bundle.keys().size()];
    Arrays.setAll(owners, key -> (int) (bundle.keys().code(key) % SHARDS));
    return policy.homesOf(bundle.seal(new Arrival(0, 0, 0)), owners);
  }

  private static void add(Bundle bundle, long read, long written) {
    bundle.keys().add(0, read, null, false);
    bundle.keys().add(0, written, null, true);
    bundle.add(0, 0, "event");
  }
}
