package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Batching;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.numa.Warnings;
import io.flinktsp.window.Windows;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.annotation.CheckReturnValue;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a build says of defaults that differ, of Kryo, and of builder calls that were dropped. */
class BuildChecksTest {
  record Hidden(long cents) {}

  public record Order(String id, List<Line> lines) {}

  public record Line(Hidden price) {}

  public static final class Tags {
    public Set<String> names;
    public long[] counts = {1};
  }

  private static final Table<String, Long> BARE = Table.of("t", String.class, Long.class);
  private static final Table<String, Long> FROM_TEN = BARE.withDefault(10L);

  @Test
  void aCapturedTableWithAnotherDefaultIsRefused() {
    assertThatThrownBy(() -> builder(BARE.withDefault(0L), reader(FROM_TEN)).build())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("Function 'f'", "Table 't' has the default 10", "has 0");
  }

  @Test
  void oneInAStaticFieldGetsAWarningAndTheOperatorsDefault() {
    var function =
        TransactionFunction.named("f", String.class)
            .preProcess((key, keys) -> keys.read(FROM_TEN, key))
            .procedure(Types.LONG, (key, tx) -> tx.get(FROM_TEN, key));

    try (Warnings warnings = new Warnings();
        TestDriver driver = builder(BARE.withDefault(0L), function).build()) {
      driver.send(function, "a", 1);
      driver.finish();

      assertThat(driver.outcomes(function).get(0).result()).isZero();
      assertThat(warnings.lines()).anyMatch(line -> line.contains("has the default 10"));
    }
  }

  @Test
  void defaultsWithTheSameContentAreOneThoughTheyLackEqualsAndDifferInBytes() {
    Table<String, Tags> tags = Table.of("t", String.class, Tags.class);

    builder(tags.withDefault(tags("a", "b")), reader(tags.withDefault(tags("b", "a"))))
        .build()
        .close();
    assertThatThrownBy(
            () -> builder(tags.withDefault(tags("a")), reader(tags.withDefault(tags("b")))).build())
        .hasMessageContaining("has the default");
  }

  @Test
  void whatNeverSeesADefaultMayHaveAnother() {
    Table<String, Long> own = BARE.withDefault(0L);
    var read = ConsistentRead.scan("read", Types.LONG).over(FROM_TEN, (key, value) -> value);

    try (TestDriver driver = builder(own, reader(own)).changes(FROM_TEN).reads(read).build()) {
      driver.put(FROM_TEN, "a", 1L);
      driver.request(read, "now", 1);
      driver.finish();

      assertThat(driver.readings(read).get(0).value()).isEqualTo(1);
      assertThat(driver.find(FROM_TEN, "a")).contains(1L);
    }
  }

  @Test
  void eachStoredTypeWithKryoGetsOneWarningThatSaysWhereAndWhy() {
    TypeInformation<Hidden> hidden = TypeInformation.of(Hidden.class);
    var function =
        TransactionFunction.named("pay", hidden)
            .preProcess((event, keys) -> {})
            .idempotent(event -> "", event -> "", Duration.ofDays(1))
            .batched(Batching.byTimestamp())
            .owns(SlidingWindow.ofCount("recent", hidden, 1, 1))
            .procedure(hidden, (event, tx) -> event);

    List<String> warnings =
        warningsOf(builder(Table.of("orders", String.class, Order.class), function));

    assertThat(warnings)
        .allMatch(line -> line.contains(Hidden.class.getName() + " is a record that is not public"))
        .allMatch(line -> line.contains("tsp.refuse-kryo"))
        .satisfiesExactly(
            line -> assertThat(line).contains("table 'orders' fall to Kryo at 'lines[].price'"),
            line -> assertThat(line).contains("events of function 'pay'"),
            line -> assertThat(line).contains("results of idempotent function 'pay'"),
            line -> assertThat(line).contains("tuples of window 'recent'"));
  }

  @Test
  void whatIsNotStoredMayUseKryoEvenWithTheOption() {
    TypeInformation<Hidden> hidden = TypeInformation.of(Hidden.class);
    var step = TransactionFunction.named("step", hidden).interior().procedure((event, tx) -> {});
    var function =
        TransactionFunction.named("f", String.class)
            .preProcess((event, keys) -> {})
            .nests(step)
            .procedure(hidden, (event, tx) -> null);

    assertThat(warningsOf(builder(BARE, function).set(TspOptions.REFUSE_KRYO, true))).isEmpty();
  }

  @Test
  void theOptionRefusesKryoAlsoWhereFlinkIsToldToForceIt() {
    Table<String, Tags> tags = Table.of("t", String.class, Tags.class);
    TestDriver.Builder strict = builder(tags, reader(tags)).set(TspOptions.REFUSE_KRYO, true);

    assertThatThrownBy(
            () -> strict.build(new Configuration().set(PipelineOptions.FORCE_KRYO, true)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("tsp.refuse-kryo", "table 't'", "pipeline.force-kryo is set");
  }

  @Test
  void theOptionCoversTheEventsOfAWindowJoin() {
    var events =
        new StreamExecutionEnvironment(new Configuration().set(TspOptions.REFUSE_KRYO, true))
            .fromSequence(0, 1)
            .map(Hidden::new, TypeInformation.of(Hidden.class));
    var keyed = Windows.tumbling(Duration.ofSeconds(1)).byKey(events, Hidden::cents, Types.LONG);

    assertThatThrownBy(() -> keyed.join("pairs", events, Hidden::cents, (a, b) -> 1L, Types.LONG))
        .hasMessageContainingAll("'pairs'", "is a record that is not public");
  }

  @Test
  void droppedCallsAreNamedOnce() {
    TestDriver.Builder builder = TestDriver.builder().tables(BARE);
    TestDriver.Builder unused = builder.set(TspOptions.WORKERS, 2).changes(BARE);
    TestDriver.Builder complete = builder.functions(reader(BARE));
    unused = complete.tables(Table.of("more", String.class, Long.class));

    assertThat(warningsOf(complete))
        .singleElement()
        .asString()
        .contains("without tables(more), set(tsp.workers, 2), changes(t).");
    assertThat(warningsOf(complete)).isEmpty();
  }

  @Test
  void aBuilderMayServeOneBuildAfterAnother() {
    TestDriver.Builder base = builder(BARE, reader(BARE));

    assertThat(warningsOf(base.set(TspOptions.WORKERS, 1))).isEmpty();
    assertThat(warningsOf(base.set(TspOptions.WORKERS, 2))).isEmpty();
    assertThat(warningsOf(base)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        TransactionalOperator.Builder.class,
        TestDriver.Builder.class,
        Table.class,
        TransactionFunction.class,
        TransactionFunction.Declared.class,
        ConsistentRead.class,
        SlidingWindow.class,
        Windows.class
      })
  void everyMethodThatReturnsAChangedCopyIsMarked(Class<?> type) {
    assertThat(type.getMethods())
        .filteredOn(method -> method.getReturnType() == type && !isStatic(method))
        .isNotEmpty()
        .allMatch(method -> method.isAnnotationPresent(CheckReturnValue.class));
  }

  private static boolean isStatic(Method method) {
    return Modifier.isStatic(method.getModifiers());
  }

  private static Tags tags(String... names) {
    Tags tags = new Tags();
    tags.names = new LinkedHashSet<>(List.of(names));
    return tags;
  }

  private static TransactionFunction<String, Outcome<String, Void>> reader(Table<String, ?> table) {
    return TransactionFunction.named("f", String.class)
        .preProcess((key, keys) -> keys.read(table, key))
        .procedure((key, tx) -> {});
  }

  private static TestDriver.Builder builder(Table<?, ?> table, TransactionFunction<?, ?> function) {
    return TestDriver.builder().tables(table).functions(function);
  }

  private static List<String> warningsOf(TestDriver.Builder builder) {
    try (Warnings warnings = new Warnings()) {
      builder.build().close();
      return warnings.lines().stream().filter(line -> line.contains(".definition.")).toList();
    }
  }
}
