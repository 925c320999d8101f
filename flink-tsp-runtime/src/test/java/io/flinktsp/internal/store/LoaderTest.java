package io.flinktsp.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.key.RowKey;
import java.io.IOException;
import java.io.Reader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoaderTest {
  private static final int ROWS = 1_001;

  private final Coprocessor coprocessor =
      Coprocessor.acquire("loads", 3, getClass().getClassLoader());
  private final CountDownLatch helped = new CountDownLatch(1);
  private final AtomicInteger reads = new AtomicInteger();
  private final Rows rows = new Rows(true, ROWS);

  @AfterEach
  void close() {
    coprocessor.close();
  }

  @Test
  void helpersShareABatchAndEachRowIsReadOnce() throws Exception {
    load(
        key -> {
          helped.countDown();
          return valueOf(key);
        });

    assertLoaded();
  }

  @Test
  void aStoreWithNoOtherReaderIsReadByTheCallerAlone() throws Exception {
    helped.countDown();
    load(null);

    assertLoaded();
  }

  @Test
  void aHelpersFailureReachesTheCaller() {
    assertThatThrownBy(
            () ->
                load(
                    key -> {
                      helped.countDown();
                      throw new IOException("bad block");
                    }))
        .hasMessage("bad block");
  }

  private void assertLoaded() {
    assertThat(reads).hasValue(ROWS);
    for (int slot = 0; slot < ROWS; slot++) {
      assertThat(rows.value(slot)).isEqualTo(slot % 3 == 0 ? null : 7L * slot);
      assertThat(rows.has(slot, Rows.DIRTY)).isFalse();
    }
  }

  private Object valueOf(RowKey key) {
    reads.incrementAndGet();
    return key.code() % 3 == 0 ? null : 7 * key.code();
  }

  private void load(RowState.Reader<Object> ofHelpers) throws Exception {
    RowState<Object> store =
        new RowState<Object>() {
          @Override
          public Object read(RowKey key) throws InterruptedException {
            helped.await();
            return valueOf(key);
          }

          @Override
          public Reader<Object> newReader() {
            return ofHelpers;
          }

          @Override
          public void write(RowKey key, Object value) {
            throw new AssertionError("A load writes nothing");
          }

          @Override
          public Stream<RowKey> keys() {
            return Stream.empty();
          }
        };
    new Loader(store, coprocessor, 4)
        .load(
            IntStream.range(0, ROWS).map(code -> rows.add(code, null)).toArray(),
            (slot, reader) -> {
              rows.set(slot, reader.read(rows.key(slot)));
              rows.take(slot, Rows.DIRTY);
            });
  }
}
