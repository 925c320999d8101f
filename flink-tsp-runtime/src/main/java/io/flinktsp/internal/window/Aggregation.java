package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Kpa;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** Gives one result for each key of a window. */
public final class Aggregation<K, V, O> extends Computation<K, O> {
  private static final long serialVersionUID = 1L;

  private final Aggregate<V> aggregate;
  private final Result<K, V, O> result;

  public Aggregation(Aggregate<V> aggregate, Result<K, V, O> result) {
    this.aggregate = aggregate;
    this.result = result;
  }

  @Override
  Content content() {
    return aggregate.content();
  }

  @Override
  String describeRows() {
    return aggregate.describeRows();
  }

  @Override
  boolean shrinks() {
    return aggregate.shrinks();
  }

  @Override
  void shrink(Kpa sorted, WindowRowReader<K> reader, RowBuffer out) {
    reader.forEachKey(sorted, group -> aggregate.shrink(group, out));
  }

  @Override
  void evaluate(long start, long end, List<Kpa> sides, WindowRowReader<K> reader, Consumer<O> out)
      throws IOException {
    reader.forEachKey(
        sides.get(0),
        group -> out.accept(result.of(start, end, reader.key(group), aggregate.of(group))));
  }

  /** Makes the record that is emitted. */
  @FunctionalInterface
  public interface Result<K, V, O> extends Serializable {
    O of(long start, long end, K key, V value);
  }
}
