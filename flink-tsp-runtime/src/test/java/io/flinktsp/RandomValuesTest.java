package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.value.Copier;
import io.flinktsp.internal.value.Likeness;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.ValueShape;
import io.flinktsp.oracle.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values of nested types that a seed picks, which programs change in place and then abort on. */
class RandomValuesTest {
  // These cannot be serialized, so functions look them up by seed and invariants by name.
  private static final Map<Long, List<ModelTable<Long, Object>>> TABLES = new ConcurrentHashMap<>();
  private static final Map<String, ValueShape> SHAPES = new ConcurrentHashMap<>();

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void changesInPlaceAndAbortsGiveTheSerialResult(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<ModelTable<Long, Object>> tables =
        IntStream.range(0, ModelTable.ALL.size())
            .mapToObj(index -> standIn(index, ValueShape.draw(random)))
            .toList();
    TABLES.put(seed, tables);
    List<Cue> script = new Generator(seed).programs(200).keys(3).abortPercent(30).script();
    List<TransactionFunction<Program, Verdict>> functions = new ArrayList<>();
    for (Interpreter.Style style : Interpreter.Style.values()) {
      functions.add(
          Interpreter.function(
              style.name(), style, Interpreter.Probe.NONE, index -> TABLES.get(seed).get(index)));
    }

    try (TestDriver driver =
        TestDriver.builder()
            .tables(tables.stream().map(ModelTable::table).toArray(Table<?, ?>[]::new))
            .functions(functions.get(0), functions.get(1))
            .set(TspOptions.WORKERS, random.nextInt(1, 4))
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .set(
                TspOptions.GRAPH_ABORTS, List.of(TspOptions.Aborts.values()).get(random.nextInt(3)))
            .build(forcingKryo(seed % 4 == 0))) {
      for (Cue cue : script) {
        if (cue instanceof Cue.Send send) {
          driver.send(functions.get(send.input()), (Program) send.event(), send.timestamp());
        } else {
          driver.watermark(((Cue.Watermark) cue).timestamp());
        }
        if (random.nextInt(150) == 0) {
          driver.restore();
        }
      }
      driver.finish();

      Verdict.assertSame(
          functions.stream().flatMap(function -> driver.outcomes(function).stream()).toList(),
          SerialExecutor.verdictsOf(script));
    }
  }

  @ParameterizedTest(name = "force-kryo {0}")
  @ValueSource(booleans = {false, true})
  void aCopyOfAnySmallShapeSharesNothingThatChanges(boolean forceKryo) {
    SerializerConfig config = new ExecutionConfig().getSerializerConfig();
    config.configure(forcingKryo(forceKryo), getClass().getClassLoader());
    for (ValueShape shape : ValueShape.allSmall()) {
      Copier<Object> copier =
          new Copier<>(shape.anyType(), shape.anyType().createSerializer(config));
      Object original = shape.make().apply(1);

      Object copy = copier.copy(original);
      Object unused = shape.overwrite().apply(original, 2L);

      assertThat(shape.number().applyAsLong(copy)).as(shape.name()).isEqualTo(1);
    }
  }

  @Test
  void valuesOfAnySmallShapeAreAlikeOnlyWithTheSameContent() {
    for (ValueShape shape : ValueShape.allSmall()) {
      Object one = shape.make().apply(1);

      assertThat(Likeness.holds(one, shape.make().apply(1))).as(shape.name()).isTrue();
      assertThat(Likeness.holds(one, shape.make().apply(2))).as(shape.name()).isFalse();
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, 24);
  }

  private static Configuration forcingKryo(boolean force) {
    return new Configuration().set(PipelineOptions.FORCE_KRYO, force);
  }

  /** Makes a table that the serial executor cannot tell from the one at this index. */
  private static ModelTable<Long, Object> standIn(int index, ValueShape shape) {
    Table<Long, Object> table = Table.of("table " + index, Types.LONG, shape.anyType());
    if (ModelTable.hasDefault(index)) {
      table = table.withDefault(shape.make().apply(ModelTable.DEFAULT));
    }
    SHAPES.put(shape.name(), shape);
    return new ModelTable<>(
        table.withInvariant(new ShapeRule(index, shape.name()), ModelTable.UNLUCKY),
        Integer.MAX_VALUE,
        key -> (long) key,
        () -> shape.make().apply(0),
        shape.overwrite(),
        shape.number());
  }

  /** Spoils the value that it has tested. */
  private record ShapeRule(int table, String shape) implements Table.Invariant<Object> {
    @Override
    public boolean holds(Object value) {
      long number = SHAPES.get(shape).number().applyAsLong(value);
      Object unused = SHAPES.get(shape).overwrite().apply(value, number + 1);
      return ModelTable.allows(table, number);
    }
  }
}
