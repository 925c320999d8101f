package io.flinktsp.internal.flink.window;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.flink.FlinkVersion;
import io.flinktsp.internal.window.Computation;
import io.flinktsp.internal.window.Grid;
import io.flinktsp.internal.window.Input;
import io.flinktsp.internal.window.WindowSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.util.OutputTag;

/** Adds one window operator to a job: a bundler beside each input, and the stores. */
public final class WindowGraph<K> {
  private static final TypeInformation<byte[]> PARCELS =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  /** Among the operators of a slot, as Flink weighs those of its own that take managed memory. */
  private static final int MEMORY_WEIGHT = 128;

  private final String name;
  private final Grid grid;
  private final TypeInformation<K> keyType;
  private final List<Side<?, K>> sides = new ArrayList<>();
  private final List<DataStream<?>> awaited = new ArrayList<>();

  public WindowGraph(String name, Grid grid, TypeInformation<K> keyType) {
    FlinkVersion.check();
    this.name = name;
    this.grid = grid;
    this.keyType = keyType;
  }

  /** Returns the number of slices that a job's windows have. */
  public static int slices(StreamExecutionEnvironment env) {
    return env.getMaxParallelism() > 0
        ? env.getMaxParallelism()
        : KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM;
  }

  /** Adds the next side. */
  public <T> WindowGraph<K> read(DataStream<T> stream, Input<T, K> input) {
    sides.add(new Side<>(stream, input, true));
    return this;
  }

  /** Adds the next side, which windows wait for even when it says that it is idle. */
  public <T> WindowGraph<K> readWithoutIdling(DataStream<T> stream, Input<T, K> input) {
    sides.add(new Side<>(stream, input, false));
    return this;
  }

  /** Lets a stream's watermarks count as an input's, without its events. */
  public WindowGraph<K> follow(DataStream<?> stream) {
    awaited.add(stream);
    return this;
  }

  /** Adds the operators, and returns the stores, which have the job's parallelism. */
  @SuppressWarnings("unchecked") // union takes generic varargs.
  public <O> SingleOutputStreamOperator<O> compute(
      Computation<K, O> computation, TypeInformation<O> resultType) {
    StreamExecutionEnvironment env = sides.get(0).stream().getExecutionEnvironment();
    List<TypeInformation<?>> types =
        sides.stream().<TypeInformation<?>>map(side -> side.input().type()).toList();
    WindowSpec<K, O> plan = new WindowSpec<>(name, grid, keyType, types, computation, slices(env));
    DataStream<byte[]> parcels = addBundler(plan, sides.get(0), 0);
    for (int side = 1; side < sides.size(); side++) {
      parcels = parcels.union(addBundler(plan, sides.get(side), side));
    }
    for (DataStream<?> stream : awaited) {
      parcels =
          parcels.union(beside(stream, stream.flatMap((event, out) -> {}, PARCELS), "watermarks"));
    }

    SliceKeys sliceKeys = new SliceKeys(plan.slices());
    KeyedStream<byte[], Integer> keyed = parcels.keyBy(sliceKeys, Types.INT);
    // Rows that a barrier overtook could be restored behind the watermark that closed their window.
    ((PartitionTransformation<?>) keyed.getTransformation())
        .getPartitioner()
        .disableUnalignedCheckpoints();
    List<OutputTag<?>> tags =
        IntStream.range(0, types.size())
            .<OutputTag<?>>mapToObj(side -> lateTag(side, types.get(side)))
            .toList();
    Settings settings = Settings.of(new Configuration(), env.getConfiguration());
    SingleOutputStreamOperator<O> stores =
        keyed
            .transform(name, resultType, new StoreOperator<>(plan, sliceKeys, tags, settings))
            .uid(uid("store"))
            .setMaxParallelism(plan.slices());
    stores
        .getTransformation()
        .declareManagedMemoryUseCaseAtOperatorScope(ManagedMemoryUseCase.OPERATOR, MEMORY_WEIGHT);
    return stores;
  }

  /** Returns the side output that has a side's late events. */
  public static <T> OutputTag<T> lateTag(int side, TypeInformation<T> type) {
    return new OutputTag<>("late/" + side, type);
  }

  private <T> DataStream<byte[]> addBundler(WindowSpec<K, ?> plan, Side<T, K> side, int index) {
    BundlerOperator<T, K> operator =
        new BundlerOperator<>(plan, side.input(), index, side.mayIdle());
    return beside(
        side.stream(), side.stream().transform(name, PARCELS, operator), "bundler " + index);
  }

  /** Chains an operator to its input, unless the user has repartitioned that. */
  private DataStream<byte[]> beside(
      DataStream<?> input, SingleOutputStreamOperator<byte[]> operator, String part) {
    Transformation<?> upstream = input.getTransformation();
    if (!(upstream instanceof PartitionTransformation)) {
      operator
          .getTransformation()
          .setParallelism(upstream.getParallelism(), upstream.isParallelismConfigured());
    }
    ((PhysicalTransformation<?>) operator.getTransformation())
        .setChainingStrategy(ChainingStrategy.ALWAYS);
    return operator.name(name + ": " + part).uid(uid(part));
  }

  /** Savepoints find the state by this. */
  private String uid(String part) {
    return "tsp/window/" + name + "/" + part;
  }

  private record Side<T, K>(DataStream<T> stream, Input<T, K> input, boolean mayIdle) {}
}
