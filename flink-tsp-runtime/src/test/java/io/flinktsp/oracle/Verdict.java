package io.flinktsp.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Outcome.Status;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * How a program ended.
 *
 * @param detail the digest, the reason, or the exception's class
 */
public record Verdict(long id, long timestamp, Status status, String detail) {
  static Verdict of(Outcome<Program, Long> outcome) {
    String detail =
        switch (outcome.status()) {
          case COMMITTED -> outcome.result().toString();
          case REJECTED -> outcome.reason();
          case FAILED -> outcome.exception().getClass().getSimpleName();
          case LATE -> "";
          case DUPLICATE -> of(outcome.first()).toString();
        };
    return new Verdict(outcome.event().id(), outcome.timestamp(), outcome.status(), detail);
  }

  /** Asserts that both have the same verdicts in any order, and names the first that differs. */
  public static void assertSame(Collection<Verdict> actual, Collection<Verdict> expected) {
    List<Verdict> got = sorted(actual);
    List<Verdict> wanted = sorted(expected);
    for (int i = 0; i < Math.min(got.size(), wanted.size()); i++) {
      assertThat(got.get(i)).isEqualTo(wanted.get(i));
    }
    assertThat(got.size()).as("the number of verdicts").isEqualTo(wanted.size());
  }

  private static List<Verdict> sorted(Collection<Verdict> verdicts) {
    return verdicts.stream()
        .sorted(
            Comparator.comparingLong(Verdict::timestamp)
                .thenComparingLong(Verdict::id)
                .thenComparing(Verdict::detail))
        .toList();
  }
}
