package io.flinktsp.internal.definition;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ActivityTest {
  private final Activity activity = new Activity();

  @Test
  void aCallThatStaysIsReportedOnceForEachLimitWithItsDescriptionAndThread() {
    activity.enter(() -> "f");
    Activity.Hang hang = new Activity.Hang("f", Thread.currentThread());

    assertThat(activity.check(1000, 100)).isEmpty();
    assertThat(activity.check(1099, 100)).isEmpty();
    assertThat(activity.check(1100, 100)).contains(hang);
    assertThat(activity.check(1199, 100)).isEmpty();
    assertThat(activity.check(1200, 100)).contains(hang);
  }

  @Test
  void aThreadThatIsAlwaysInSomeCallDoesNotHang() {
    for (long now = 0; now < 10_000; now += 1000) {
      activity.enter(() -> "f");
      assertThat(activity.check(now, 100)).isEmpty();
      activity.exit();
    }
  }

  @Test
  void timeBetweenCallsDoesNotCount() {
    activity.enter(() -> "f");
    assertThat(activity.check(0, 100)).isEmpty();
    activity.exit();

    assertThat(activity.check(1000, 100)).isEmpty();
    assertThat(activity.check(2000, 100)).isEmpty();
  }
}
