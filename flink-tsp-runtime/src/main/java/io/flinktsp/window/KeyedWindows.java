package io.flinktsp.window;

import io.flinktsp.internal.window.Aggregate;
import io.flinktsp.internal.window.Aggregation;
import io.flinktsp.internal.window.Input;
import io.flinktsp.internal.window.Join;
import java.util.List;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * A stream in windows, grouped by key. Immutable. Each method adds an operator to the job, under a
 * name that is unique among its windows. An aggregate has one result for each key that a window
 * has.
 *
 * @param <T> the type of the events
 * @param <K> the type of the keys
 */
public final class KeyedWindows<T, K> {
  private final Windows windows;
  private final DataStream<T> stream;
  private final KeySelector<T, K> key;
  private final TypeInformation<K> keyType;

  KeyedWindows(
      Windows windows, DataStream<T> stream, KeySelector<T, K> key, TypeInformation<K> keyType) {
    this.windows = windows;
    this.stream = stream;
    this.key = key;
    this.keyType = keyType;
  }

  /** Emits the sum of the values. A sum that does not fit a {@code long} fails the job. */
  public WindowOutput<Windowed<K, Long>, T> sum(String name, ValueSelector<T> value) {
    return aggregate(name, value, Aggregate.sum(), Types.LONG);
  }

  /** Emits the average of the values, from their exact sum. */
  public WindowOutput<Windowed<K, Double>, T> average(String name, ValueSelector<T> value) {
    return aggregate(name, value, Aggregate.average(), Types.DOUBLE);
  }

  /** Emits the middle value, or the lower of the two middle ones. */
  public WindowOutput<Windowed<K, Long>, T> median(String name, ValueSelector<T> value) {
    return percentile(name, 50, value);
  }

  /**
   * Emits the least of the values that at least so many percent of them do not exceed.
   *
   * @param percent from 0, which gives the least value, to 100
   */
  public WindowOutput<Windowed<K, Long>, T> percentile(
      String name, double percent, ValueSelector<T> value) {
    if (!(percent >= 0 && percent <= 100)) {
      throw new IllegalArgumentException(
          "The percentile of '%s' is %s but must be from 0 to 100".formatted(name, percent));
    }
    return aggregate(name, value, Aggregate.percentile(percent), Types.LONG);
  }

  /**
   * Emits the {@code k} largest values, or all if there are fewer, largest first and with repeats.
   */
  public WindowOutput<Windowed<K, List<Long>>, T> topK(String name, int k, ValueSelector<T> value) {
    if (k < 1) {
      throw new IllegalArgumentException(
          "The k of '%s' is %d but must be positive".formatted(name, k));
    }
    return aggregate(name, value, Aggregate.top(k), Types.LIST(Types.LONG));
  }

  /** Emits the exact number of different values. */
  public WindowOutput<Windowed<K, Long>, T> uniqueCount(String name, ValueSelector<T> value) {
    return aggregate(name, value, Aggregate.uniqueCount(), Types.LONG);
  }

  /**
   * Emits what {@code join} makes of each pair of an event from here and one from {@code other}
   * that share a key and a window. The function must not change its arguments, which other pairs
   * get too.
   */
  public <U, O> JoinOutput<O, T, U> join(
      String name,
      DataStream<U> other,
      KeySelector<U, K> otherKey,
      JoinFunction<T, U, O> join,
      TypeInformation<O> resultType) {
    Windows.checkStored(name, stream);
    Windows.checkStored(name, other);
    JoinFunction<T, U, O> cleaned = Windows.clean(stream, join);
    SingleOutputStreamOperator<O> results =
        windows.compute(
            windows
                .graph(name, keyType)
                .read(stream, Input.ofEvents(stream.getType(), key))
                .read(other, Input.ofEvents(other.getType(), Windows.clean(other, otherKey))),
            new Join<K, T, U, O>(
                (end, first, second, out) -> out.accept(cleaned.join(first, second))),
            resultType);
    return new JoinOutput<>(
        results, Windows.late(results, 0, stream), Windows.late(results, 1, other));
  }

  private <V> WindowOutput<Windowed<K, V>, T> aggregate(
      String name, ValueSelector<T> value, Aggregate<V> aggregate, TypeInformation<V> valueType) {
    Input<T, K> input = new Input<>(stream.getType(), key, Windows.clean(stream, value)::getValue);
    SingleOutputStreamOperator<Windowed<K, V>> results =
        windows.compute(
            windows.graph(name, keyType).read(stream, input),
            new Aggregation<K, V, Windowed<K, V>>(aggregate, Windowed::new),
            Windowed.type(keyType, valueType));
    return new WindowOutput<>(results, Windows.late(results, 0, stream));
  }
}
