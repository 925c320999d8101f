package io.flinktsp.examples.ledger.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          +5           | 5
          .5           | 0.5
          -0.00        | 0
          0,125        | 0.125
          1234,567     | 1234.567
          1,234,567    | 1234567
          1.234.567,89 | 1234567.89
          1 234,5      | 1234.5
          1'234.5      | 1234.5
          12,34,567.8  | 1234567.8
          1.5E+3       | 1500
          1e-18        | 0.000000000000000001
          """)
  void readsAmountsThatHaveOneMeaning(String text, String expected) throws InvalidRow {
    for (DecimalMark preferred : DecimalMark.values()) {
      assertThat(Amount.parse(text, null).value(preferred)).isEqualByComparingTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-1",
        "-1,234.5",
        "NaN",
        "0x10",
        "1.2.3",
        "1,23,4",
        "12 34",
        "$5",
        ".",
        "1e",
        "1e999999999",
        "0e-999999999",
        "1e99999999999999999999"
      })
  void refusesWhatIsNoAmount(String text) {
    assertThatThrownBy(() -> Amount.parse(text, null)).hasMessageStartingWith("amount '" + text);
  }

  @Test
  void readsVeryLongGroupedAmounts() throws InvalidRow {
    assertThat(Amount.parse("1" + ",000".repeat(20_000), null).value(DecimalMark.POINT))
        .isEqualByComparingTo("1e60000");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-03-31T00:00:00Z",
        "2025-03-31",
        "2025-03-31 0:00",
        "2025/03/31 00:00:00 UTC",
        "2025-03-31t00:00:00,000000000000z",
        "2025-03-31 02:00:00+02",
        "2025-03-30T18:30-0530",
        "20250331T000000Z",
        "2025-03-31T02:00+02:00[Europe/Berlin]"
      })
  void readsSpellingsOfOneInstant(String text) throws InvalidRow {
    assertThat(Time.parse(text, null).timestamp())
        .isEqualTo(Instant.parse("2025-03-31T00:00:00Z").toEpochMilli());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"01/02/2025", "2025-02-30", "2025-01-01T25:00", "1.5", "9223372036854775808"})
  void refusesWhatIsNoTime(String text) {
    assertThatThrownBy(() -> Time.parse(text, null)).hasMessageStartingWith("time '" + text);
  }

  @Test
  void ordersTimesFinerThanAMillisecond() throws InvalidRow {
    assertAscending(
        "1969-12-31T23:59:59.9999Z",
        "1970-01-01T00:00:00Z",
        "1970-01-01T00:00:00.000000001Z",
        "1970-01-01T00:00:00.000999999Z",
        "1970-01-01T00:00:00.001Z");
  }

  @Test
  void ordersAllLongs() throws InvalidRow {
    assertAscending(
        "" + Long.MIN_VALUE, "-2", "-1", "0", "1", "" + (Long.MAX_VALUE - 1), "" + Long.MAX_VALUE);
  }

  private static void assertAscending(String... texts) throws InvalidRow {
    List<long[]> places = new ArrayList<>();
    // Positions fall as the times rise, so a tie would show.
    long position = 1L << 40;
    for (String text : texts) {
      Time time = Time.parse(text, null);
      assertThat(time.timestamp()).isStrictlyBetween(Long.MIN_VALUE + 1, Long.MAX_VALUE - 1);
      places.add(new long[] {time.timestamp(), time.orderKey(position--)});
    }
    assertThat(places)
        .isSortedAccordingTo(
            Comparator.<long[]>comparingLong(place -> place[0])
                .thenComparingLong(place -> place[1]));
  }
}
