package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Kpa;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** What becomes of a window's rows. */
public abstract sealed class Computation<K, O> implements Serializable permits Aggregation, Join {
  private static final long serialVersionUID = 1L;

  abstract Content content();

  /** Is part of the stored format. */
  abstract String describeRows();

  /** Returns whether {@link #shrink} may leave fewer rows. */
  abstract boolean shrinks();

  /** Writes rows that stand for those of a sorted KPA in every later result. */
  abstract void shrink(Kpa sorted, WindowRowReader<K> reader, RowBuffer out);

  /** Emits the results of one slice of a window, given each side's sorted rows. */
  abstract void evaluate(
      long start, long end, List<Kpa> sides, WindowRowReader<K> reader, Consumer<O> out)
      throws Exception;
}
