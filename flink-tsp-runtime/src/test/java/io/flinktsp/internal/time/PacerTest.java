package io.flinktsp.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacerTest {
  private static final long NONE = Long.MIN_VALUE;
  private static final long END = Long.MAX_VALUE;

  private final Pacer plain = new Pacer(null, false);
  private final Pacer waiting = new Pacer(100L, false);

  @Test
  void anActiveRouterFollowsOnlyItsOwnWatermarksHoweverLongItIsSilent() {
    plain.onWatermark(10);
    plain.onWatermark(5);
    tick(plain, 10_000, led(500));

    assertThat(plain.toSend()).isEqualTo(10);
    assertThat(plain.report(1, 2, 3)).isEqualTo(new Report.OfRouter(1, 2, 3, true, 10));
    assertThat(plain.isWaiting()).isFalse();
  }

  @Test
  void anIdleRouterFollowsTheLeadButNeverBack() {
    plain.onIdleness(true);
    plain.tick(true, led(500));
    plain.tick(true, led(400));
    assertThat(plain.toSend()).isEqualTo(500);
    assertThat(plain.isWaiting()).isTrue();

    plain.onIdleness(false);
    plain.onWatermark(450);
    plain.tick(true, led(900));
    assertThat(plain.watermark()).isEqualTo(500);
  }

  @Test
  void idlenessVouchesForNoEventAndNothingRestored() {
    plain.onWatermark(10);
    plain.onEvent(50);
    plain.onIdleness(true);
    plain.tick(true, new View(-1, 10, 70, END, true, 0, true, 2));

    assertThat(plain.report(0, 0, 1)).isEqualTo(new Report.OfRouter(0, 0, 1, false, 10));
  }

  @ParameterizedTest
  @ValueSource(longs = {10, 19, 100, 499, 5_000, 60_000})
  void aRouterOffersItsLastEventAfterHalfTheWaitAndWellBeforeItsEnd(long waitMillis) {
    Pacer pacer = new Pacer(waitMillis, false);
    pacer.onEvent(50);
    pacer.onEvent(40);
    long millis = 0;
    for (; isActive(pacer) && millis < waitMillis; millis += pacer.tickMillis()) {
      pacer.tick(true, View.EMPTY);
    }

    assertThat(millis).isBetween(waitMillis / 2, waitMillis * 6 / 10);
    assertThat(pacer.report(0, 0, 1)).isEqualTo(new Report.OfRouter(0, 0, 1, false, 50));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFalseEndIsIdlenessUntilTheNextEvent(boolean releaseEvents) {
    plain.onWatermark(10);
    plain.onEvent(50);
    plain.onFalseEnd(releaseEvents);

    assertThat(plain.report(0, 0, 1))
        .isEqualTo(new Report.OfRouter(0, 0, 1, false, releaseEvents ? 50 : 10));
    assertThat(plain.lacksWatermarks()).isFalse();
    assertThat(plain.hasWokenFromFalseEnd()).isFalse();

    plain.onEvent(60);
    assertThat(plain.hasWokenFromFalseEnd()).isTrue();
    plain.tick(true, led(900));
    assertThat(plain.report(0, 0, 1)).isEqualTo(new Report.OfRouter(0, 0, 1, true, 10));
    assertThat(plain.lacksWatermarks()).isTrue();

    plain.onWatermark(55);
    assertThat(plain.toSend()).isEqualTo(55);
    assertThat(plain.lacksWatermarks()).isFalse();
  }

  @Test
  void neitherBackPressureNorSilenceBeforeAnEventCounts() {
    tick(waiting, 5, View.EMPTY);
    waiting.onEvent(1);
    tick(waiting, 5, View.EMPTY);
    for (int tick = 0; tick < 100; tick++) {
      waiting.tick(false, View.EMPTY);
    }
    assertThat(isActive(waiting)).isTrue();

    waiting.tick(true, View.EMPTY);
    assertThat(isActive(waiting)).isFalse();
  }

  @Test
  void aQuietRouterPassesWhatWasRestoredOnlyWhenNoneIsActive() {
    tick(waiting, 6, new View(0, 20, 70, END, true, 0, true, 2));
    assertThat(waiting.watermark()).isEqualTo(20);

    waiting.tick(true, new View(-1, 30, 70, END, true, 0, true, 2));
    assertThat(waiting.watermark()).isEqualTo(70);
  }

  @Test
  void followingNeverReachesTheEndOfTime() {
    plain.onIdleness(true);
    plain.tick(true, led(END));

    assertThat(plain.watermark()).isEqualTo(END - 1);
  }

  @Test
  void anEndedRouterOffersOthersOnlyItsLastEvent() {
    plain.onEvent(50);
    plain.onWatermark(END);

    assertThat(plain.toSend()).isEqualTo(END);
    assertThat(plain.report(0, 0, 1)).isEqualTo(new Report.OfRouter(0, 0, 1, false, 50));
  }

  @Test
  void theHorizonCutsWhatIsSentButNotWhatIsLate() {
    plain.tick(true, new View(0, NONE, NONE, 100, true, 0, true, 2));
    plain.onWatermark(1000);
    assertThat(plain.toSend()).isEqualTo(100);
    assertThat(plain.watermark()).isEqualTo(1000);
    assertThat(plain.isWaiting()).isTrue();

    plain.tick(true, led(NONE));
    assertThat(plain.toSend()).isEqualTo(1000);
  }

  @Test
  void afterARestoreNothingIsSentUntilAllShardsHaveReported() {
    Pacer restored = new Pacer(null, true);
    restored.onWatermark(1000);
    restored.tick(true, View.EMPTY);
    assertThat(restored.toSend()).isEqualTo(NONE);

    restored.tick(true, led(NONE));
    assertThat(restored.toSend()).isEqualTo(1000);
  }

  private static View led(long watermark) {
    return new View(0, watermark, NONE, END, true, 0, false, 2);
  }

  private static void tick(Pacer pacer, int times, View view) {
    for (int tick = 0; tick < times; tick++) {
      pacer.tick(true, view);
    }
  }

  private static boolean isActive(Pacer pacer) {
    return ((Report.OfRouter) pacer.report(0, 0, 1)).active();
  }
}
