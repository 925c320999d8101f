package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Which keys are one row, and in which order a scan finds them. */
public class KeysTest {
  public record Visit(UUID guest, LocalDate day, List<OffsetDateTime> times) {}

  /** Its components are not in the order of their names. */
  public record Line(String tenant, int order, BigDecimal price) {}

  /** Its equals method lets subclasses be equal to it. */
  public static class Vehicle {
    public String plate;

    @Override
    public boolean equals(Object other) {
      return other instanceof Vehicle that
          && Objects.equals(plate, that.plate)
          && (this instanceof Truck) == (other instanceof Truck);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(plate);
    }
  }

  public static class Taxi extends Vehicle {
    public int fares;
  }

  /** Is no POJO, since it is not public and has no constructor without parameters. */
  static class Truck extends Vehicle {
    private final BigInteger axles;

    Truck(BigInteger axles) {
      this.axles = axles;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Truck that && super.equals(that) && Objects.equals(axles, that.axles);
    }

    @Override
    public int hashCode() {
      return Objects.hash(plate, axles);
    }
  }

  /** Like a class from Avro's generator. */
  public static class Sku extends SpecificRecordBase {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("ConstantField") // Avro looks for this name.
    public static final Schema SCHEMA$ =
        SchemaBuilder.record("Sku")
            .namespace("io.flinktsp.KeysTest")
            .fields()
            .requiredString("name")
            .requiredDouble("weight")
            .endRecord();

    public CharSequence name;
    public double weight;

    @Override
    public Schema getSchema() {
      return SCHEMA$;
    }

    @Override
    public Object get(int field) {
      return field == 0 ? name : weight;
    }

    @Override
    public void put(int field, Object value) {
      if (field == 0) {
        name = (CharSequence) value;
      } else {
        weight = (Double) value;
      }
    }
  }

  private static final Schema TAGGED =
      SchemaBuilder.record("Tagged")
          .fields()
          .optionalString("name")
          .name("tags")
          .type(Schema.createArray(Schema.create(Schema.Type.LONG)))
          .noDefault()
          .endRecord();

  private static final DataType COLUMNS =
      DataTypes.ROW(
          DataTypes.FIELD("name", DataTypes.STRING()),
          DataTypes.FIELD("price", DataTypes.DECIMAL(10, 2)),
          DataTypes.FIELD("at", DataTypes.TIMESTAMP(9)),
          DataTypes.FIELD("sizes", DataTypes.ARRAY(DataTypes.INT())));

  /** A type, two equal keys, and one that differs from them. */
  @SuppressWarnings("JdkObsolete") // A list of another class.
  static Stream<Arguments> equalKeys() {
    BigInteger ten = new BigInteger("10");
    TypeInformation<Row> row =
        Types.ROW_NAMED(new String[] {"a", "b"}, Types.STRING, Types.BIG_INT);
    Row named = Row.withNames();
    named.setField("b", ten);
    named.setField("a", "x");
    InternalTypeInfo<RowData> sql = InternalTypeInfo.of((RowType) COLUMNS.getLogicalType());
    OffsetDateTime noon = OffsetDateTime.parse("2025-03-03T12:00Z");
    UUID guest = new UUID(-1, 2);
    return Stream.of(
        arguments(Types.BIG_INT, BigInteger.TEN, ten, BigInteger.ONE),
        arguments(
            Types.BIG_DEC, new BigDecimal("1.0"), new BigDecimal(ten, 1), new BigDecimal("1.00")),
        arguments(Types.DOUBLE, Double.NaN, Double.longBitsToDouble(-1), 0.0),
        arguments(row, Row.of("x", ten), Row.ofKind(RowKind.DELETE, "x", ten), Row.of("x", null)),
        arguments(row, Row.of("x", BigInteger.TEN), named, Row.of("y", ten)),
        inferred(guest, UUID.fromString(guest.toString()), new UUID(2, -1)),
        inferred(YearMonth.of(2025, 3), YearMonth.from(noon), YearMonth.of(2025, 4)),
        inferred(
            new Visit(guest, noon.toLocalDate(), List.of(noon)),
            new Visit(guest, LocalDate.of(2025, 3, 3), new LinkedList<>(List.of(noon))),
            new Visit(
                guest,
                noon.toLocalDate(),
                List.of(OffsetDateTime.parse("2025-03-03T13:00+01:00")))),
        inferred(plated(new Vehicle()), plated(new Taxi()), plated(new Truck(ten))),
        arguments(
            Types.POJO(Vehicle.class),
            plated(new Truck(ten)),
            plated(new Truck(BigInteger.TEN) {}),
            plated(new Truck(BigInteger.TWO))),
        inferred(sku("tea", 1), sku(new Utf8("tea"), 1), sku("tea", -1)),
        arguments(
            new GenericRecordAvroTypeInfo(TAGGED),
            tagged("tea", List.of(1L, 2L)),
            tagged(new Utf8("tea"), new LinkedList<>(List.of(1L, 2L))),
            tagged(null, List.of(1L, 2L))),
        arguments(
            sql,
            columns(RowKind.INSERT, 1),
            sql.toRowSerializer().toBinaryRow(columns(RowKind.UPDATE_AFTER, 1)).copy(),
            columns(RowKind.INSERT, null)),
        arguments(
            ExternalTypeInfo.of(COLUMNS),
            Row.of("tea", new BigDecimal("1.50"), noon.toLocalDateTime(), new Integer[] {1}),
            Row.ofKind(
                RowKind.DELETE,
                "tea",
                new BigDecimal("1.50"),
                noon.toLocalDateTime(),
                new Integer[] {1}),
            Row.of("tea", null, null, null)));
  }

  @ParameterizedTest
  @MethodSource("equalKeys")
  <K> void equalKeysAreOneRow(TypeInformation<K> type, K key, K equal, K other) {
    Table<K, Long> plain = Table.of("t", type, Types.LONG);
    try (TestDriver driver = TestDriver.builder().tables(plain).functions(idle()).build()) {
      driver.put(plain, key, 1L);
      driver.put(plain, other, 2L);
      driver.restore();

      assertThat(driver.find(plain, equal)).contains(1L);
      assertThat(driver.find(plain, other)).contains(2L);
    }
  }

  @ParameterizedTest
  @MethodSource("equalKeys")
  <K> void aScanGivesBackOneKeyForEqualOnes(TypeInformation<K> type, K key, K equal, K other) {
    assertThat(scan(type, List.of(key, equal, other), null, null))
        .containsExactlyInAnyOrder(key, other);
  }

  /** A type, and keys in their natural order. */
  static Stream<Arguments> orderedKeys() {
    return Stream.of(
        parsed(Byte::valueOf, "-128 -1 0 9 127"),
        parsed(Short::valueOf, "-300 -2 0 255 256"),
        parsed(Integer::valueOf, "-70000 -2 0 255 256"),
        parsed(Long::valueOf, "-9000000000 -2 0 255 256"),
        parsed(Float::valueOf, "-Infinity -8.5 -0.0 0.0 0.25 NaN"),
        parsed(Double::valueOf, "-1e300 -2.5 -1e-300 0.0 7 Infinity"),
        parsed(BigInteger::new, "-99999999999999999999 -129 -128 0 128 99999999999999999999"),
        parsed(BigDecimal::new, "-10.5 -10.25 -9 0.001 9.99 10 1E+3"),
        parsed(text -> text, "B a aa b é 倉"),
        parsed(DayOfWeek::valueOf, "MONDAY TUESDAY FRIDAY SUNDAY"),
        parsed(LocalDate::parse, "1969-12-31 1970-01-01 2025-01-31 2025-02-01"),
        parsed(Duration::parse, "-PT1S -PT0.5S PT0S PT5M"),
        parsed(n -> Instant.ofEpochMilli(Long.parseLong(n)), "-1001 -1 0 999 1000"),
        parsed(n -> new UUID(Long.parseLong(n), 0), "-5 0 5 300"),
        arguments(
            TypeInformation.of(Line.class),
            List.of(
                line("a", -1, "5"), line("a", 2, "-1"), line("a", 10, "0"), line("aa", 0, "0"))),
        arguments(
            Types.TUPLE(Types.BIG_DEC, Types.INT),
            List.of(priced("1.00", 1), priced("1.0", 2), priced("1.00", 3), priced("2", 0))),
        arguments(
            Types.ROW(Types.STRING, Types.INT),
            List.of(Row.of(null, 9), Row.of("", null), Row.of("", -1), Row.of("b", -2))));
  }

  @ParameterizedTest
  @MethodSource("orderedKeys")
  <K> void aScanGoesInNaturalOrderFromItsFirstBoundToBeforeItsSecond(
      TypeInformation<K> type, List<K> sorted) {
    List<K> shuffled = new ArrayList<>(sorted);
    Collections.shuffle(shuffled, new Random(1));
    int last = sorted.size() - 1;

    assertThat(scan(type, shuffled, null, null)).isEqualTo(sorted);
    assertThat(scan(type, shuffled, sorted.get(1), sorted.get(last)))
        .isEqualTo(sorted.subList(1, last));
  }

  @Test
  void aBoundStandsForADecimalOfAnyScale() {
    List<BigDecimal> keys =
        Stream.of("0.9", "1", "1.0", "1.00", "2", "2.00").map(BigDecimal::new).toList();

    assertThat(scan(Types.BIG_DEC, keys, new BigDecimal("1.0"), new BigDecimal("2.0")))
        .isEqualTo(keys.subList(1, 4));
  }

  /** The keys reach the test through a static list, since not all can be serialized. */
  private static final List<Object> SEEN = Collections.synchronizedList(new ArrayList<>());

  @SuppressWarnings("unchecked") // The list holds keys of the table.
  private static <K> List<Object> scan(TypeInformation<K> type, List<K> keys, K from, K to) {
    Table<K, Long> table = Table.of("t", type, Types.LONG).unpartitioned();
    var scan =
        TransactionFunction.named("scan", Boolean.class)
            .preProcess((bounded, declared) -> declared.readAll(table))
            .procedure(
                (bounded, tx) -> {
                  var rows =
                      bounded ? tx.scan(table, (K) SEEN.get(0), (K) SEEN.get(1)) : tx.scan(table);
                  rows.map(Map.Entry::getKey).forEach(SEEN::add);
                });
    SEEN.clear();
    SEEN.addAll(Arrays.asList(from, to));
    try (TestDriver driver = TestDriver.builder().tables(table).functions(scan).build()) {
      keys.forEach(key -> driver.put(table, key, 1L));
      driver.restore();
      driver.send(scan, from != null, 1);
      driver.finish();
      assertThat(driver.outcomes(scan)).allMatch(Outcome::isCommitted);
      return List.copyOf(SEEN.subList(2, SEEN.size()));
    }
  }

  private static TransactionFunction<Long, ?> idle() {
    return TransactionFunction.named("idle", Long.class)
        .preProcess((event, keys) -> {})
        .procedure((event, tx) -> {});
  }

  private static Arguments inferred(Object key, Object equal, Object other) {
    return arguments(TypeInformation.of(key.getClass()), key, equal, other);
  }

  private static Arguments parsed(Function<String, ?> parser, String keys) {
    List<?> parsed = Stream.of(keys.split(" ")).map(parser).toList();
    return arguments(TypeInformation.of(parsed.get(0).getClass()), parsed);
  }

  private static Line line(String tenant, int order, String price) {
    return new Line(tenant, order, new BigDecimal(price));
  }

  private static Tuple2<BigDecimal, Integer> priced(String price, int number) {
    return Tuple2.of(new BigDecimal(price), number);
  }

  private static Vehicle plated(Vehicle vehicle) {
    vehicle.plate = "B 12";
    return vehicle;
  }

  private static Sku sku(CharSequence name, double weight) {
    Sku sku = new Sku();
    sku.name = name;
    sku.weight = weight;
    return sku;
  }

  private static GenericRecord tagged(CharSequence name, List<Long> tags) {
    return new GenericRecordBuilder(TAGGED).set("name", name).set("tags", tags).build();
  }

  private static RowData columns(RowKind kind, Integer size) {
    return GenericRowData.ofKind(
        kind,
        StringData.fromString("tea"),
        DecimalData.fromBigDecimal(new BigDecimal("1.5"), 10, 2),
        TimestampData.fromEpochMillis(-5, 7),
        new GenericArrayData(new Integer[] {size}));
  }
}
