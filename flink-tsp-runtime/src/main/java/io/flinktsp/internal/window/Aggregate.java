package io.flinktsp.internal.window;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A figure over the values of one key. None depends on their order. */
public final class Aggregate<V> implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Percentiles are rounded to a millionth of a percent, so that ranks are exact. */
  private static final long WHOLE = 100_000_000;

  private final Content content;
  private final String rows;
  private final @Nullable Filter filter;
  private final Figure<V> figure;

  private Aggregate(Content content, String rows, @Nullable Filter filter, Figure<V> figure) {
    this.content = content;
    this.rows = rows;
    this.filter = filter;
    this.figure = figure;
  }

  public static Aggregate<Long> sum() {
    return new Aggregate<>(Content.TOTALS, "totals", null, group -> group.totals().sum());
  }

  public static Aggregate<Double> average() {
    return new Aggregate<>(Content.TOTALS, "totals", null, group -> group.totals().average());
  }

  /** The least value that at least so many percent of the values do not exceed. */
  public static Aggregate<Long> percentile(double percent) {
    long share = Math.round(percent * (WHOLE / 100.0));
    return new Aggregate<>(
        Content.VALUE,
        "all values",
        null,
        group -> {
          long rank = (group.size() * share + WHOLE - 1) / WHOLE;
          return group.values().select((int) Math.max(0, rank - 1));
        });
  }

  public static Aggregate<List<Long>> top(int k) {
    return new Aggregate<>(
        Content.VALUE,
        "the top " + k + " values",
        values -> values.keepLargest(k),
        group -> group.values().keepLargest(k).descending());
  }

  public static Aggregate<Long> uniqueCount() {
    return new Aggregate<>(
        Content.VALUE,
        "unique values",
        Values::keepDistinct,
        group -> (long) group.values().keepDistinct().size());
  }

  Content content() {
    return content;
  }

  String describeRows() {
    return rows;
  }

  boolean shrinks() {
    return content == Content.TOTALS || filter != null;
  }

  V of(KeyRun group) {
    return figure.of(group);
  }

  void shrink(KeyRun group, RowBuffer out) {
    if (filter == null) {
      out.putLong(group.code());
      group.totals().writeTo(out);
      group.writeKey(out);
      return;
    }
    Values kept = filter.keepWhatMatters(group.values());
    for (int i = 0; i < kept.size(); i++) {
      out.putLong(group.code());
      out.putLong(kept.get(i));
      group.writeKey(out);
    }
  }

  private interface Filter extends Serializable {
    Values keepWhatMatters(Values values);
  }

  private interface Figure<V> extends Serializable {
    V of(KeyRun group);
  }
}
