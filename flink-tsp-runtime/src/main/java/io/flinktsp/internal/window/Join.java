package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Kpa;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Pairs the events of two sides that share a key and a window. Only those are deserialized. */
public final class Join<K, L, R, O> extends Computation<K, O> {
  private static final long serialVersionUID = 1L;

  private final Pairing<L, R, O> pairing;

  public Join(Pairing<L, R, O> pairing) {
    this.pairing = pairing;
  }

  @Override
  Content content() {
    return Content.EVENT;
  }

  @Override
  String describeRows() {
    return "events";
  }

  @Override
  boolean shrinks() {
    return false;
  }

  @Override
  void shrink(Kpa sorted, WindowRowReader<K> reader, RowBuffer out) {
    throw new UnsupportedOperationException("A join needs every event");
  }

  @Override
  @SuppressWarnings("unchecked") // Each side's serializer has that side's type.
  void evaluate(long start, long end, List<Kpa> sides, WindowRowReader<K> reader, Consumer<O> out)
      throws Exception {
    Kpa leftRows = sides.get(0);
    Kpa rightRows = sides.get(1);
    KeyRun left = reader.group(0);
    KeyRun right = reader.group(1);
    List<R> rightEvents = new ArrayList<>();
    leftRows.join(
        rightRows,
        (leftFrom, leftTo, rightFrom, rightTo) -> {
          left.load(leftRows, leftFrom, leftTo);
          right.load(rightRows, rightFrom, rightTo);
          while (left.nextKey()) {
            if (!right.moveToKeyOf(left)) {
              continue;
            }
            rightEvents.clear();
            for (int r = 0; r < right.size(); r++) {
              rightEvents.add((R) reader.event(1, r));
            }
            for (int l = 0; l < left.size(); l++) {
              L leftEvent = (L) reader.event(0, l);
              for (int r = 0; r < rightEvents.size(); r++) {
                pairing.pair(end, leftEvent, rightEvents.get(r), out);
              }
            }
          }
        });
  }

  /** Emits what a pair of events gives. */
  @FunctionalInterface
  public interface Pairing<L, R, O> extends Serializable {
    void pair(long windowEnd, L left, R right, Consumer<O> out) throws Exception;
  }
}
