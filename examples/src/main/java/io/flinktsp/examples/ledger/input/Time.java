package io.flinktsp.examples.ledger.input;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row's time, split into a Flink timestamp and the rest, which goes into the order key.
 *
 * @param fraction what the timestamp cannot hold: less than a million
 */
record Time(long timestamp, int fraction, Kind kind) {
  enum Kind {
    /** A whole number with no unit, which cannot be compared with the other kinds. */
    NUMBER,
    INSTANT,
    /** A date or time with no offset, read as UTC. */
    LOCAL
  }

  private static final int FRACTION_BITS = 20;
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  /** Data frames write a column of whole numbers with ".0" once it has a gap. */
  private static final Pattern NUMBER = Pattern.compile("([+-]?\\d+)(?:[.,]0+)?");

  /** ISO-8601's calendar dates and times, and the near misses that databases write. */
  private static final Pattern ISO =
      Pattern.compile(
          """
          (?<year>\\d{4}) (?<dash>[-/]?) (?<month>\\d\\d) \\k<dash> (?<day>\\d\\d)
          (?: [T\\h] (?<hour>\\d\\d|\\d(?=:))
            (?: :? (?<minute>\\d\\d)
              (?: :? (?<second>\\d\\d) (?: [.,] (?<fraction>\\d{1,9}) 0* )? )? )?
            \\h? (?<zone> Z | UTC | GMT | (?<offset>[+-]\\d\\d(?::?\\d\\d)?) (?:\\[[^]]+])? )?
          )?
          """,
          Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

  static Time parse(String text, @Nullable EpochUnit unit) throws InvalidRow {
    try {
      Matcher number = NUMBER.matcher(text);
      if (number.matches()) {
        return ofNumber(Long.parseLong(number.group(1)), unit);
      }
      Matcher iso = ISO.matcher(text);
      if (iso.matches()) {
        return ofIso(iso);
      }
    } catch (NumberFormatException | DateTimeException e) {
      throw new InvalidRow(Column.TIME, text, "is out of range");
    }
    throw new InvalidRow(
        Column.TIME, text, "is neither ISO-8601, like 2025-03-31T14:30:00Z, nor a whole number");
  }

  /** Orders the rows of one timestamp by the rest of their time, then by their position. */
  long orderKey(long position) {
    return ((long) fraction << (Long.SIZE - 1 - FRACTION_BITS)) | position;
  }

  private static Time ofNumber(long number, @Nullable EpochUnit unit) {
    if (unit == null) {
      // Flink reserves both ends of the range of long. Half the number is at neither.
      return new Time(number >> 1, (int) (number & 1), Kind.NUMBER);
    }
    long nanos = Math.floorMod(number, unit.perSecond) * (NANOS_PER_SECOND / unit.perSecond);
    return of(Instant.ofEpochSecond(Math.floorDiv(number, unit.perSecond), nanos), Kind.INSTANT);
  }

  private static Time ofIso(Matcher iso) {
    String fraction = iso.group("fraction");
    String offset = iso.group("offset");
    LocalDateTime local =
        LocalDateTime.of(
            field(iso, "year"),
            field(iso, "month"),
            field(iso, "day"),
            field(iso, "hour"),
            field(iso, "minute"),
            field(iso, "second"),
            fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length())));
    return of(
        local.toInstant(offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset)),
        iso.group("zone") == null ? Kind.LOCAL : Kind.INSTANT);
  }

  private static int field(Matcher iso, String name) {
    String digits = iso.group(name);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static Time of(Instant instant, Kind kind) {
    if (Math.abs(instant.getEpochSecond()) >= Long.MAX_VALUE / 1000 - 1) {
      throw new DateTimeException("A timestamp cannot hold " + instant);
    }
    return new Time(instant.toEpochMilli(), instant.getNano() % NANOS_PER_MILLI, kind);
  }
}
