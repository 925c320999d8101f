package io.flinktsp.internal.txn;

import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Makes the streams that a transaction gives its function. */
final class Streams {
  private Streams() {}

  /** Returns what the source gives, as it is needed, up to the first null or the limit. */
  static <T> Stream<T> of(Supplier<@Nullable T> source, long limit) {
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<T>(Long.MAX_VALUE, Spliterator.ORDERED) {
          private long left = limit;

          @Override
          public boolean tryAdvance(Consumer<? super T> action) {
            T next = left == 0 ? null : source.get();
            left = next == null ? 0 : left - 1;
            if (next != null) {
              action.accept(next);
            }
            return next != null;
          }

          /**
           * A table's serializers are for one thread, so even a parallel stream must stay on it.
           */
          @Override
          public @Nullable Spliterator<T> trySplit() {
            return null;
          }
        },
        false);
  }
}
