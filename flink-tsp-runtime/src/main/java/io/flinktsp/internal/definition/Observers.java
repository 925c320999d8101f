package io.flinktsp.internal.definition;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.TransactionFunction;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * What looks at an operator's tables from outside its transactions. Each has one of the merger's
 * output streams: first the watched tables, then the reads, and then the command log.
 *
 * @param watched the indexes of the tables that have a change stream
 * @param requestInputs for each read, the index of the input of its requests, or -1
 */
public record Observers(
    List<Integer> watched,
    List<ConsistentRead<?>> reads,
    List<Integer> requestInputs,
    @Nullable LogScope log)
    implements Serializable {
  public static final Observers NONE = new Observers(List.of(), List.of(), List.of(), null);

  /**
   * Returns the function of a read's hidden input. As an input, requests take part in watermarks,
   * idleness and arrival order like any event. They never become transactions.
   */
  static TransactionFunction<String, ?> requestsOf(ConsistentRead<?> read) {
    return TransactionFunction.named(read.name() + ".requests", Types.STRING)
        .preProcess((id, keys) -> {})
        .procedure((id, tx) -> {});
  }

  public boolean isEmpty() {
    return watched.isEmpty() && reads.isEmpty() && log == null;
  }

  /** Returns the index of the read with this name, or -1. */
  public int indexOf(String read) {
    return reads.stream().map(ConsistentRead::name).toList().indexOf(read);
  }

  @SuppressWarnings("unchecked") // A read is given values of its own types only.
  public ConsistentRead<Object> read(int index) {
    return (ConsistentRead<Object>) reads.get(index);
  }

  public int streamOfLog() {
    return watched.size() + reads.size();
  }

  public int streamOfRead(int index) {
    return watched.size() + index;
  }
}
