package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Serializers;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * A shard's side outputs that carry the records of several functions. A union of the functions' own
 * outputs would lose the order among them.
 */
final class CombinedOutputs implements Serializable {
  private static final long serialVersionUID = 1L;

  /** By function, the outputs that carry its records. */
  private final List<List<OutputTag<Object>>> tags = new ArrayList<>();

  private int count;

  /** By function. Null until this is opened. */
  private transient @Nullable List<UnaryOperator<Object>> copiers;

  CombinedOutputs(int functions) {
    for (int function = 0; function < functions; function++) {
      tags.add(new ArrayList<>());
    }
  }

  /** Adds an output for the given functions, whose records must all be of the type. */
  @SuppressWarnings("unchecked") // It gets no other records.
  OutputTag<?> add(List<Integer> functions, TypeInformation<?> type) {
    OutputTag<Object> tag = new OutputTag<>("combined/" + count++, (TypeInformation<Object>) type);
    functions.forEach(function -> tags.get(function).add(tag));
    return tag;
  }

  void open(Serializers serializers) {
    copiers =
        IntStream.range(0, tags.size())
            .mapToObj(serializers::recordCopier)
            .map(copier -> copier != null ? copier : UnaryOperator.identity())
            .toList();
  }

  /**
   * Gives each output its own copy. Call before any consumer has the record itself, since one that
   * is chained may change it at once.
   */
  void emit(int function, Object record, long timestamp, Output<?> output) {
    for (OutputTag<Object> tag : tags.get(function)) {
      Object copy = requireNonNull(copiers).get(function).apply(record);
      output.collect(tag, new StreamRecord<>(copy, timestamp));
    }
  }
}
