package io.flinktsp.internal.flink;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.format.TaggedType;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SideOutputDataStream;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.util.OutputTag;

/** The streams that leave an operator which has been added to a job. */
public final class OutputStreams {
  private final Definition definition;
  private final ShardOperator operator;
  private final DataStream<?> shard;
  private final List<DataStream<?>> outcomes;
  private final List<DataStream<?>> ofMerger;

  OutputStreams(
      Definition definition,
      ShardOperator operator,
      DataStream<?> shard,
      List<DataStream<?>> outcomes,
      List<DataStream<?>> ofMerger) {
    this.definition = definition;
    this.operator = operator;
    this.shard = shard;
    this.outcomes = outcomes;
    this.ofMerger = ofMerger;
  }

  public DataStream<?> of(TransactionFunction<?, ?> function) {
    return outcomes.get(definition.indexOf(function));
  }

  /** Adds a side output to the shard, which Flink serializes only when the job is submitted. */
  public DataStream<?> ofAll(List<TransactionFunction<?, ?>> functions) {
    if (functions.isEmpty()) {
      throw new IllegalArgumentException(
          "allOutcomes() of '" + definition.name() + "' needs at least one function");
    }
    List<Integer> indexes = functions.stream().map(definition::indexOf).distinct().toList();
    return sideOutput(shard, operator.combine(indexes, TaggedType.ofOutputs(functions)));
  }

  public DataStream<?> ofMerger(int stream) {
    return ofMerger.get(stream);
  }

  static <T> DataStream<T> sideOutput(DataStream<?> shard, OutputTag<T> tag) {
    return new SideOutputDataStream<>(
        shard.getExecutionEnvironment(),
        new SideOutputTransformation<>(shard.getTransformation(), tag));
  }
}
