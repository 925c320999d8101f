package io.flinktsp.internal.key;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.type.Structure;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The encodings of the JDK's value classes. Each keeps the order of the class's {@code compareTo}.
 */
final class Scalars {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final Map<Class<?>, Encoding> BY_CLASS = new HashMap<>();

  static {
    addNumbers();
    addTexts();
    addLocalTimes();
    addInstants();
    addZones();
  }

  private Scalars() {}

  /** Returns the encoding of a class that is no primitive, or null if it has none here. */
  static @Nullable Encoding find(Class<?> type) {
    return BY_CLASS.get(type);
  }

  static Encoding of(Class<?> type) {
    return requireNonNull(find(type));
  }

  private static void addNumbers() {
    // A component of this type is always null.
    add(
        Void.class,
        (none, out) -> {},
        in -> {
          throw new IllegalStateException();
        },
        List.of());
    addAsNumber(Boolean.class, b -> b ? 1 : 0, n -> n != 0);
    addAsNumber(Byte.class, b -> b, n -> (byte) n);
    addAsNumber(Short.class, s -> s, n -> (short) n);
    addAsNumber(Integer.class, i -> i, n -> (int) n);
    addAsNumber(Long.class, l -> l, n -> n);
    addAsNumber(
        Float.class,
        f -> sortable(Float.floatToIntBits(f), Integer.MAX_VALUE),
        n -> Float.intBitsToFloat((int) sortable(n, Integer.MAX_VALUE)));
    addAsNumber(
        Double.class,
        d -> sortable(Double.doubleToLongBits(d), Long.MAX_VALUE),
        n -> Double.longBitsToDouble(sortable(n, Long.MAX_VALUE)));
    add(
        BigInteger.class,
        BigNumbers::writeInteger,
        BigNumbers::readInteger,
        List.of(BigInteger.ONE, BigInteger.TWO));
    add(
        BigDecimal.class,
        BigNumbers::writeDecimal,
        BigNumbers::readDecimal,
        List.of(new BigDecimal("1.0"), new BigDecimal("1.00"), BigDecimal.TEN));
  }

  private static void addTexts() {
    addAsNumber(Character.class, c -> c, n -> (char) n);
    add(
        String.class,
        (text, out) -> out.writeText(text),
        KeyReader::readText,
        List.of("a", "A", "a ", "b"));
    add(
        byte[].class,
        (bytes, out) -> out.writeBytes(bytes, bytes.length),
        KeyReader::readBytes,
        List.of(new byte[] {1}, new byte[] {2}));
    addAsPair(UUID.class, UUID::getMostSignificantBits, UUID::getLeastSignificantBits, UUID::new);
  }

  private static void addLocalTimes() {
    addAsNumber(LocalDate.class, LocalDate::toEpochDay, LocalDate::ofEpochDay);
    addAsNumber(LocalTime.class, LocalTime::toNanoOfDay, LocalTime::ofNanoOfDay);
    addAsNumber(Year.class, Year::getValue, n -> Year.of((int) n));
    addAsPair(
        YearMonth.class,
        YearMonth::getYear,
        YearMonth::getMonthValue,
        (year, month) -> YearMonth.of((int) year, (int) month));
    addAsPair(
        MonthDay.class,
        MonthDay::getMonthValue,
        MonthDay::getDayOfMonth,
        (month, day) -> MonthDay.of((int) month, (int) day));
    addAsPair(
        LocalDateTime.class,
        time -> time.toEpochSecond(ZoneOffset.UTC),
        LocalDateTime::getNano,
        (second, nano) -> LocalDateTime.ofEpochSecond(second, (int) nano, ZoneOffset.UTC));
    add(
        Period.class,
        (period, out) -> {
          out.writeNumber(period.getYears());
          out.writeNumber(period.getMonths());
          out.writeNumber(period.getDays());
        },
        in -> Period.of(in.readInt(), in.readInt(), in.readInt()),
        List.of(Period.ofDays(1), Period.ofDays(2)));
  }

  @SuppressWarnings("JavaUtilDate") // Users' keys have them.
  private static void addInstants() {
    addAsPair(Instant.class, Instant::getEpochSecond, Instant::getNano, Instant::ofEpochSecond);
    addAsPair(Duration.class, Duration::getSeconds, Duration::getNano, Duration::ofSeconds);
    addAsNumber(Date.class, Date::getTime, Date::new);
    addAsNumber(java.sql.Date.class, Date::getTime, java.sql.Date::new);
    addAsNumber(java.sql.Time.class, Date::getTime, java.sql.Time::new);
    addAsPair(
        Timestamp.class,
        time -> Math.floorDiv(time.getTime(), 1_000),
        Timestamp::getNanos,
        (second, nano) -> Timestamp.from(Instant.ofEpochSecond(second, nano)));
  }

  private static void addZones() {
    addAsNumber(ZoneOffset.class, offset -> -offset.getTotalSeconds(), n -> offsetOf(-n));
    add(
        ZoneId.class,
        (zone, out) -> out.writeText(zone.getId()),
        in -> ZoneId.of(in.readText()),
        List.of(ZoneOffset.UTC, ZoneOffset.MAX));
    addAsPair(
        OffsetTime.class,
        time ->
            time.toLocalTime().toNanoOfDay()
                - time.getOffset().getTotalSeconds() * NANOS_PER_SECOND,
        time -> time.getOffset().getTotalSeconds(),
        (nanos, offset) ->
            OffsetTime.of(
                LocalTime.ofNanoOfDay(nanos + offset * NANOS_PER_SECOND), offsetOf(offset)));
    OffsetDateTime epoch = Instant.EPOCH.atOffset(ZoneOffset.UTC);
    List<OffsetDateTime> times =
        List.of(epoch, epoch.withOffsetSameInstant(ZoneOffset.MAX), epoch.plusDays(1));
    add(OffsetDateTime.class, Scalars::writeOffsetTime, Scalars::readOffsetTime, times);
    add(
        ZonedDateTime.class,
        (time, out) -> {
          writeOffsetTime(time.toOffsetDateTime(), out);
          out.writeText(time.getZone().getId());
        },
        in -> readOffsetTime(in).atZoneSameInstant(ZoneId.of(in.readText())),
        times.stream().map(OffsetDateTime::toZonedDateTime).toList());
  }

  private static void writeOffsetTime(OffsetDateTime time, KeyWriter out) {
    out.writeNumber(time.toEpochSecond());
    out.writeNumber(time.getNano());
    out.writeNumber(time.getOffset().getTotalSeconds());
  }

  private static OffsetDateTime readOffsetTime(KeyReader in) {
    return Instant.ofEpochSecond(in.readNumber(), in.readNumber())
        .atOffset(offsetOf(in.readNumber()));
  }

  private static ZoneOffset offsetOf(long seconds) {
    return ZoneOffset.ofTotalSeconds((int) seconds);
  }

  /**
   * Goes both ways between the bits of a floating-point number and a number that sorts as it does.
   */
  private static long sortable(long bits, long allButSign) {
    return bits < 0 ? bits ^ allButSign : bits;
  }

  private static <T> void addAsNumber(
      Class<T> type, ToLongFunction<T> number, LongFunction<T> maker) {
    add(
        type,
        (value, out) -> out.writeNumber(number.applyAsLong(value)),
        in -> maker.apply(in.readNumber()),
        List.of(maker.apply(1), maker.apply(0)));
  }

  private static <T> void addAsPair(
      Class<T> type, ToLongFunction<T> first, ToLongFunction<T> second, PairFunction<T> maker) {
    add(
        type,
        (value, out) -> {
          out.writeNumber(first.applyAsLong(value));
          out.writeNumber(second.applyAsLong(value));
        },
        in -> maker.apply(in.readNumber(), in.readNumber()),
        List.of(maker.apply(1, 1), maker.apply(2, 2)));
  }

  private static <T> void add(
      Class<T> type,
      BiConsumer<T, KeyWriter> writer,
      Function<KeyReader, T> reader,
      List<T> samples) {
    Structure structure =
        Structure.of(type.getTypeName().replaceFirst("^java\\.(lang|math|time|util)\\.", ""));
    BY_CLASS.put(
        type,
        new Encoding() {
          @Override
          void write(Object value, KeyWriter out) {
            writer.accept(type.cast(value), out);
          }

          @Override
          BiConsumer<Object, KeyWriter> writer() {
            return (value, out) -> writer.accept(type.cast(value), out);
          }

          @Override
          Object read(KeyReader in) {
            return reader.apply(in);
          }

          @Override
          Structure structure() {
            return structure;
          }

          @Override
          List<T> samples() {
            return samples;
          }
        });
  }

  private interface PairFunction<T> {
    T apply(long first, long second);
  }
}
