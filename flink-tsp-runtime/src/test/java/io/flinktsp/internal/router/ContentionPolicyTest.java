package io.flinktsp.internal.router;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.bundle.Arrival;
import io.flinktsp.internal.bundle.Bundle;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ContentionPolicyTest {
  private static final int SHARDS = 4;
  private static final int BUNDLE_SIZE = 100;
  private static final int FEW_KEYS = 40;
  private static final int MANY_KEYS = 10_000_000;
  private static final int HIGH_RATE = 100_000;
  private static final int LOW_RATE = 1_000;

  private final SplittableRandom random = new SplittableRandom(1);
  private ContentionPolicy policy = new ContentionPolicy(SHARDS, 1);
  private long clockMicros;

  @Test
  void gathersUnderContentionAtAHighRate() {
    assertThat(homesAfterAWhile(FEW_KEYS, HIGH_RATE)).containsExactly(0);
  }

  @Test
  void spreadsUnderContentionAtALowRate() {
    assertThat(homesAfterAWhile(FEW_KEYS, LOW_RATE)).hasSize(SHARDS);
  }

  @Test
  void spreadsAtAHighRateWithoutContention() {
    assertThat(homesAfterAWhile(MANY_KEYS, HIGH_RATE)).hasSize(SHARDS);
  }

  @Test
  void changesBackAndForthWithTheRate() {
    assertThat(homesAfterAWhile(FEW_KEYS, HIGH_RATE)).containsExactly(0);
    assertThat(homesAfterAWhile(FEW_KEYS, LOW_RATE)).hasSize(SHARDS);
    assertThat(homesAfterAWhile(FEW_KEYS, HIGH_RATE)).containsExactly(0);
  }

  @Test
  void changesBackAndForthWithTheContention() {
    assertThat(homesAfterAWhile(FEW_KEYS, HIGH_RATE)).containsExactly(0);
    assertThat(homesAfterAWhile(MANY_KEYS, HIGH_RATE)).hasSize(SHARDS);
    assertThat(homesAfterAWhile(FEW_KEYS, HIGH_RATE)).containsExactly(0);
  }

  @Test
  void takesItsOwnRateForThatOfEveryRouter() {
    policy = new ContentionPolicy(SHARDS, HIGH_RATE / LOW_RATE);

    assertThat(homesAfterAWhile(FEW_KEYS, LOW_RATE)).containsExactly(0);
  }

  @Test
  void prefersTheOwnerOfAWrittenRowAndThenOfTheHottest() {
    Bundle bundle = new Bundle(0, 0, 0);
    add(bundle, 1, 2);
    add(bundle, 2, 3);

    assertThat(homesOf(bundle)).containsExactly(2, 2);
  }

  @Test
  void dealsOutTransactionsWithNoKeys() {
    Bundle bundle = new Bundle(0, 0, 0);
    IntStream.range(0, SHARDS).forEach(index -> bundle.add(0, 0, "event"));

    assertThat(homesOf(bundle)).containsExactlyInAnyOrder(0, 1, 2, 3);
  }

  /** Sends three seconds of traffic, and returns the shards that the last bundle went to. */
  private int[] homesAfterAWhile(int keys, int perSecond) {
    int[] homes = {};
    for (int sent = 0; sent < 3 * perSecond; sent += BUNDLE_SIZE) {
      Bundle bundle = new Bundle(0, BUNDLE_SIZE, 2 * BUNDLE_SIZE);
      while (bundle.size() < BUNDLE_SIZE) {
        int read = random.nextInt(keys);
        add(bundle, read, (read + random.nextInt(1, keys)) % keys);
      }
      clockMicros += 1_000_000L * BUNDLE_SIZE / perSecond;
      homes = homesOf(bundle);
    }
    return IntStream.of(homes).distinct().toArray();
  }

  private int[] homesOf(Bundle bundle) {
    int[] owners = new int[bundle.keys().size()];
    Arrays.setAll(owners, key -> (int) (bundle.keys().code(key) % SHARDS));
    return policy.homesOf(bundle.seal(new Arrival(0, clockMicros, 0)), owners);
  }

  private static void add(Bundle bundle, long read, long written) {
    bundle.keys().add(0, read, null, false);
    bundle.keys().add(0, written, null, true);
    bundle.add(0, 0, "event");
  }
}
