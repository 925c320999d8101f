package io.flinktsp.internal.flink;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.format.LoopSerializer;
import io.flinktsp.internal.format.MergerInputSerializer;
import io.flinktsp.internal.format.ShardInputSerializer;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Routing;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySinkTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.util.OutputTag;

/** Adds one operator's routers, shards, tails and merger to a job. */
public final class Topology {
  private final Definition definition;
  private final StreamExecutionEnvironment env;
  private final int shards;
  private final int keyGroups;

  /** Empty unless the operator runs in log order. */
  private final List<Log> logs;

  private Topology(Definition definition, StreamExecutionEnvironment env, List<Log> logs) {
    this.logs = logs;
    this.definition = definition;
    this.env = env;
    keyGroups = ShardStates.keyGroupsIn(env);
    shards = definition.settings().shards();
    if (shards > keyGroups) {
      throw new IllegalArgumentException(
          "%s is %d but can be at most %s, which is %d"
              .formatted(
                  TspOptions.SHARDS.key(),
                  shards,
                  PipelineOptions.MAX_PARALLELISM.key(),
                  keyGroups));
    }
  }

  /** A stream, and the functions that take its events. */
  public record RoutedStream(DataStream<?> stream, Routing routing) {}

  /** Takes at least one stream. */
  public static OutputStreams attach(Definition definition, List<RoutedStream> inputs) {
    StreamExecutionEnvironment env = inputs.get(0).stream().getExecutionEnvironment();
    if (inputs.stream().anyMatch(input -> input.stream().getExecutionEnvironment() != env)) {
      throw new IllegalArgumentException(
          "The inputs of '" + definition.name() + "' belong to different execution environments");
    }
    FlinkVersion.check();
    Preconditions.check(definition, env.getConfiguration());
    inputs.forEach(input -> Upstream.warnOfHiddenBackPressure(definition, input));
    return new Topology(definition, env, LogStream.logsOf(definition, inputs)).attach(inputs);
  }

  private OutputStreams attach(List<RoutedStream> inputs) {
    List<OutputTag<?>> tags =
        definition.functions().stream()
            .<OutputTag<?>>map(f -> new OutputTag<>("outcomes/" + f.name(), f.outputType()))
            .toList();
    Definition shipped = definition;
    OutputTag<Addressed<MergerInput>> toMerger =
        new OutputTag<>("merger", Addressed.type(c -> MergerInputSerializer.of(shipped, c)));
    ShardOperator operator = new ShardOperator(definition, tags, toMerger);
    DataStream<?> shard = addTail(addShard(addRouters(inputs), operator));
    return new OutputStreams(
        definition,
        operator,
        shard,
        tags.stream().<DataStream<?>>map(tag -> OutputStreams.sideOutput(shard, tag)).toList(),
        definition.observers().isEmpty()
            ? List.of()
            : addMerger(OutputStreams.sideOutput(shard, toMerger)));
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private DataStream<Addressed<ShardInput>> addRouters(List<RoutedStream> inputs) {
    DataStream<Addressed<ShardInput>> routed =
        addRouter(inputs.get(0).stream(), inputs.get(0).routing());
    if (shards == 1 && inputs.size() == 1 && canChain(routed.getTransformation())) {
      return routed.forward();
    }
    for (RoutedStream input : inputs.subList(1, inputs.size())) {
      routed = routed.union(addRouter(input.stream(), input.routing()));
    }
    return byAddress(routed);
  }

  private <T> DataStream<Addressed<T>> byAddress(DataStream<Addressed<T>> stream) {
    return new DataStream<>(
        env, new PartitionTransformation<>(stream.getTransformation(), new AddressPartitioner<>()));
  }

  private <IN> DataStream<Addressed<ShardInput>> addRouter(DataStream<IN> stream, Routing routing) {
    if (stream instanceof LogStream<IN> log) {
      return addRouter(
          log.located,
          routing,
          new LogRouterOperator<>(definition, routing, logs, logs.indexOf(log.log)));
    }
    return addRouter(
        stream,
        routing,
        definition.settings().time().byArrival()
            ? new ArrivalRouterOperator<IN>(definition, routing)
            : new EventTimeRouterOperator<IN>(definition, routing, Upstream.merges(stream)));
  }

  private <IN> DataStream<Addressed<ShardInput>> addRouter(
      DataStream<IN> stream, Routing routing, RouterOperator<IN> operator) {
    Definition shipped = definition;
    // Only the first function names the router, so that its uid stays when others are added.
    String function = definition.functions().get(routing.first()).name();
    SingleOutputStreamOperator<Addressed<ShardInput>> router =
        stream
            .transform(
                definition.name() + ": route " + routing.names(definition),
                Addressed.type(c -> ShardInputSerializer.of(shipped, c)),
                operator)
            .uid(uid("router/" + function));
    // Beside its input, a router sees each partition in order. A repartitioned input has no side.
    if (!(stream.getTransformation() instanceof PartitionTransformation)) {
      router
          .getTransformation()
          .setParallelism(
              stream.getParallelism(), stream.getTransformation().isParallelismConfigured());
    }
    transformationOf(router).setChainingStrategy(ChainingStrategy.ALWAYS);
    return router;
  }

  private SingleOutputStreamOperator<Addressed<LoopMessage>> addShard(
      DataStream<Addressed<ShardInput>> routed, ShardOperator operator) {
    Definition shipped = definition;
    SingleOutputStreamOperator<Addressed<LoopMessage>> shard =
        routed
            .transform(
                definition.name() + ": shard",
                Addressed.type(c -> LoopSerializer.of(shipped, c)),
                operator)
            .uid(ShardStates.uid(definition.name()))
            .setParallelism(shards)
            .setMaxParallelism(keyGroups);
    OneInputTransformation<Addressed<ShardInput>, Addressed<LoopMessage>> transformation =
        transformationOf(shard);
    transformation.setChainingStrategy(ChainingStrategy.ALWAYS);
    // These two give the operator keyed state. The selector is never called.
    transformation.setStateKeySelector(record -> new RowKey(0, null));
    transformation.setStateKeyType(ShardStates.keyType());
    return shard;
  }

  /**
   * Adds the tail, and returns the shard together with it. The Table planner keeps only what leads
   * to its own sinks, so each output has to lead back to the tail. As a sink, the tail adds nothing
   * to the union, which is no node of the graph either.
   *
   * <p>A single shard has a tail too, though an idle one. An unaligned checkpoint knows the
   * outcomes in flight only by the position of their edge among the task's outputs, so an edge that
   * came and went with the shard count would lose them or send them astray.
   */
  private DataStream<?> addTail(DataStream<Addressed<LoopMessage>> shard) {
    Transformation<Addressed<LoopMessage>> tail =
        new LegacySinkTransformation<>(
            byAddress(shard).getTransformation(),
            definition.name() + ": tail",
            SimpleOperatorFactory.of(new TailOperator()),
            shards);
    tail.setUid(uid("tail"));
    tail.setMaxParallelism(keyGroups);
    env.addOperator(tail);
    if (shards > 1) {
      shard.getTransformation().setCoLocationGroupKey(uid("loop"));
      tail.setCoLocationGroupKey(uid("loop"));
    }
    return new DataStream<>(
        env, new UnionTransformation<>(List.of(shard.getTransformation(), tail)));
  }

  /** Like the tail, and for its reason, the merger is there with a single shard too. */
  private List<DataStream<?>> addMerger(DataStream<Addressed<MergerInput>> reports) {
    List<OutputTag<?>> tags = new ArrayList<>();
    definition.streamTypes().forEach((name, type) -> tags.add(new OutputTag<>(name, type)));
    SingleOutputStreamOperator<Void> merger =
        byAddress(reports)
            .transform(
                definition.name() + ": merger", Types.VOID, new MergerOperator(definition, tags))
            .uid(uid("merger"))
            .setParallelism(Math.min(keyGroups, definition.settings().changesParallelism()))
            .setMaxParallelism(keyGroups);
    return tags.stream().<DataStream<?>>map(merger::getSideOutput).toList();
  }

  /**
   * A chain has the key groups of its head. Behind a source that is not parallel, the tables would
   * be stored in a single group, and could never be spread over more shards.
   */
  private boolean canChain(Transformation<?> router) {
    return router.getParallelism() == 1
        && router.getTransitivePredecessors().stream()
            .mapToInt(Transformation::getMaxParallelism)
            .allMatch(max -> max <= 0 || max == keyGroups);
  }

  /** Savepoints find the state by these. */
  private String uid(String part) {
    return "tsp/" + definition.name() + "/" + part;
  }

  @SuppressWarnings("unchecked") // It was made by transform().
  private static <IN, OUT> OneInputTransformation<IN, OUT> transformationOf(
      SingleOutputStreamOperator<OUT> operator) {
    return (OneInputTransformation<IN, OUT>) operator.getTransformation();
  }
}
