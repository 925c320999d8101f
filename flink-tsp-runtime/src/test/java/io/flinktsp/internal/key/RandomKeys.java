package io.flinktsp.internal.key;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.DayOfWeek;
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
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A key type, and a source of its keys. Most values come from a few, at the edges of the encoding,
 * so that keys are often equal or share their first components.
 */
public record RandomKeys(TypeInformation<?> type, Function<Random, Object> source) {
  /** Flink would order these components by their names. */
  public record Pair<A, B>(A second, B first) {}

  /** The first field of a {@link Pojo}. */
  public static class Base<A> {
    public A zulu;
  }

  /** Its class is not final, so its bytes have room for a subclass. */
  public static class Pojo<A, B> extends Base<A> {
    public B alpha;
  }

  static final List<RandomKeys> SCALARS = scalars();

  Object next(Random random) {
    return source.apply(random);
  }

  /** Returns a type that is nested at most so deep. */
  static RandomKeys ofDepth(int depth, Random random) {
    if (depth == 0 || random.nextInt(5) == 0) {
      return SCALARS.get(random.nextInt(SCALARS.size()));
    }
    RandomKeys a = ofDepth(depth - 1, random);
    RandomKeys b = ofDepth(depth - 1, random);
    return switch (random.nextInt(7)) {
      case 0 ->
          new RandomKeys(
              Types.POJO(Pair.class, Map.of("second", a.type, "first", b.type)),
              r -> new Pair<>(a.orNull(r), b.orNull(r)));
      case 1 ->
          new RandomKeys(
              Types.POJO(Pojo.class, Map.of("zulu", a.type, "alpha", b.type)),
              r -> pojo(a.orNull(r), b.orNull(r)));
      case 2 -> new RandomKeys(Types.TUPLE(a.type, b.type), r -> tuple(a.orNull(r), b.orNull(r)));
      case 3 ->
          new RandomKeys(
              Types.ROW(a.type, b.type, a.type),
              r -> Row.ofKind(pick(r, RowKind.values()), a.orNull(r), b.orNull(r), a.orNull(r)));
      case 4 ->
          new RandomKeys(
              Types.EITHER(a.type, b.type),
              r -> r.nextBoolean() ? Either.Left(a.next(r)) : Either.Right(b.next(r)));
      case 5 -> new RandomKeys(Types.LIST(a.type), a::some);
      default ->
          new RandomKeys(
              Types.OBJECT_ARRAY(a.type),
              r -> a.some(r).toArray((Object[]) Array.newInstance(a.type.getTypeClass(), 0)));
    };
  }

  static Tuple tuple(Object... fields) {
    Tuple tuple = Tuple.newInstance(fields.length);
    for (int i = 0; i < fields.length; i++) {
      tuple.setField(fields[i], i);
    }
    return tuple;
  }

  Object orNull(Random random) {
    return random.nextInt(6) == 0 ? null : next(random);
  }

  private List<Object> some(Random random) {
    List<Object> some = new ArrayList<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      some.add(orNull(random));
    }
    return some;
  }

  private static Object pojo(Object zulu, Object alpha) {
    Pojo<Object, Object> pojo = new Pojo<>();
    pojo.zulu = zulu;
    pojo.alpha = alpha;
    return pojo;
  }

  @SuppressWarnings("JavaUtilDate") // Users' keys have them.
  private static List<RandomKeys> scalars() {
    return List.of(
        of(Boolean.class, Random::nextBoolean),
        of(Byte.class, r -> (byte) number(r)),
        of(Short.class, r -> (short) number(r)),
        of(Integer.class, r -> (int) number(r)),
        of(Long.class, RandomKeys::number),
        of(Character.class, RandomKeys::character),
        of(Float.class, r -> r.nextBoolean() ? (float) real(r) : Float.intBitsToFloat(r.nextInt())),
        of(Double.class, RandomKeys::real),
        of(BigInteger.class, RandomKeys::integer),
        of(BigDecimal.class, RandomKeys::decimal),
        of(String.class, RandomKeys::text),
        of(UUID.class, r -> new UUID(number(r), number(r))),
        of(DayOfWeek.class, r -> pick(r, DayOfWeek.values())),
        of(byte[].class, RandomKeys::bytes),
        of(long[].class, r -> IntStream.range(0, r.nextInt(3)).mapToLong(i -> number(r)).toArray()),
        of(String[].class, r -> new String[] {text(r), null}),
        of(LocalDate.class, RandomKeys::date),
        of(LocalTime.class, RandomKeys::time),
        of(LocalDateTime.class, r -> date(r).atTime(time(r))),
        of(Year.class, r -> Year.from(date(r))),
        of(YearMonth.class, r -> YearMonth.from(date(r))),
        of(MonthDay.class, r -> MonthDay.from(date(r))),
        of(Instant.class, r -> date(r).atTime(time(r)).toInstant(offset(r))),
        of(Duration.class, r -> Duration.ofSeconds(number(r), nanos(r))),
        of(Period.class, r -> Period.of(r.nextInt(3) - 1, r.nextInt(3) - 1, (int) number(r))),
        of(ZoneOffset.class, RandomKeys::offset),
        of(ZoneId.class, RandomKeys::zone),
        of(OffsetTime.class, r -> time(r).atOffset(offset(r))),
        of(OffsetDateTime.class, r -> date(r).atTime(time(r)).atOffset(offset(r))),
        of(ZonedDateTime.class, RandomKeys::zoned),
        of(Date.class, r -> new Date(number(r))),
        of(java.sql.Date.class, r -> new java.sql.Date(number(r))),
        of(java.sql.Time.class, r -> new java.sql.Time(number(r))),
        of(Timestamp.class, r -> Timestamp.from(Instant.ofEpochSecond(number(r) >> 16, nanos(r)))));
  }

  private static <T> RandomKeys of(Class<T> type, Function<Random, T> source) {
    return new RandomKeys(TypeInformation.of(type), source::apply);
  }

  private static long number(Random random) {
    long near = random.nextLong(3) - 1;
    return switch (random.nextInt(5)) {
      case 0 -> random.nextLong() >> random.nextInt(64);
      case 1 -> (pick(random, 1L, -1L) << (8 * random.nextInt(8))) + near;
      case 2 -> pick(random, 236L, Long.MIN_VALUE) + near;
      default -> near;
    };
  }

  private static long nanos(Random random) {
    return Math.floorMod(number(random), 1_000_000_000L);
  }

  private static double real(Random random) {
    double magnitude =
        pick(random, 0.0, 1.5, Double.MIN_VALUE, Double.POSITIVE_INFINITY, Double.NaN);
    return random.nextInt(3) == 0
        ? Double.longBitsToDouble(random.nextLong())
        : Math.copySign(magnitude, pick(random, 1, -1));
  }

  /** Small numbers come both as the JDK's constants and as new objects. */
  private static BigInteger integer(Random random) {
    BigInteger number = BigInteger.valueOf(number(random)).shiftLeft(pick(random, 0, 0, 7, 2000));
    return random.nextBoolean() ? number : new BigInteger(number.toString());
  }

  private static BigDecimal decimal(Random random) {
    BigDecimal number = new BigDecimal(integer(random), pick(random, 0, 0, 1, 2, -3, 300));
    return number.setScale(number.scale() + random.nextInt(3));
  }

  private static char character(Random random) {
    return (char) (int) pick(random, 0, 1, 97, 0x7D, 0x7E, 0x3FFD, 0x3FFE, 0xD800, 0xDC00, 0xFFFF);
  }

  private static String text(Random random) {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(3); left > 0; left--) {
      text.append(character(random));
    }
    return text.toString();
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(4)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (int) pick(random, 0, 0, 1, 127, -128, -1);
    }
    return bytes;
  }

  private static LocalDate date(Random random) {
    return pick(
        random,
        LocalDate.MIN,
        LocalDate.MAX,
        LocalDate.ofEpochDay(random.nextInt(3) - 1),
        LocalDate.ofEpochDay(number(random) % Integer.MAX_VALUE));
  }

  private static LocalTime time(Random random) {
    return pick(
        random,
        LocalTime.MAX,
        LocalTime.of(random.nextInt(3), 0),
        LocalTime.MIDNIGHT.plusNanos(number(random)));
  }

  private static ZoneOffset offset(Random random) {
    return ZoneOffset.ofHours(pick(random, -18, -1, 0, 1, 18));
  }

  private static ZoneId zone(Random random) {
    return ZoneId.of(pick(random, "Z", "UTC", "GMT+01:00", "Europe/Berlin", "Europe/Paris"));
  }

  /** Around a night in which Berlin has the same hour twice. */
  private static ZonedDateTime zoned(Random random) {
    return Instant.parse("2025-10-26T00:30:00Z")
        .plusSeconds(3600L * random.nextInt(3))
        .atZone(zone(random));
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
