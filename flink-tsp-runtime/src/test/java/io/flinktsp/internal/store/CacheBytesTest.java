package io.flinktsp.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.memory.MemoryEntries;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CacheBytesTest {
  private static final int ROW_BYTES = 1000;
  private static final long BUDGET = 20 * ROW_BYTES;

  private final MemoryEntries entries = new MemoryEntries();
  private final MemoryEntries pages = new MemoryEntries();

  @ParameterizedTest
  @EnumSource(names = {"OBJECTS", "PARTITIONS"})
  void oneWaveWritesAndReadsFarMoreThanTheCacheHolds(SlotContent content) throws Exception {
    TableStore table = open(content, entries);
    int[] slots = reserve(table, 500);
    for (int row = 0; row < slots.length; row++) {
      write(table, slots[row], textOf(row));
    }
    assertThat(heldBy(table)).isBetween(1L, BUDGET / ROW_BYTES);

    table.trim();
    slots = reserve(table, 500);

    assertThat(heldBy(table)).isBetween(1L, BUDGET / ROW_BYTES + 1);
    for (int row = 0; row < slots.length; row++) {
      assertThat(
              table.isOrdered()
                  ? table.partition(slots[row]).get(new byte[] {1})
                  : table.value(slots[row]))
          .isEqualTo(textOf(row));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OBJECTS", "PARTITIONS"})
  void snapshotsEndASearchForExpiredRowsInATableThatHasFallenQuiet(SlotContent content)
      throws Exception {
    AtomicInteger open = new AtomicInteger();
    TableStore table =
        open(
            content,
            new RowState<>() {
              @Override
              public byte[] read(RowKey key) {
                return entries.read(key);
              }

              @Override
              public void write(RowKey key, byte[] value) {
                entries.write(key, value);
              }

              @Override
              public Stream<RowKey> keys() {
                open.incrementAndGet();
                return entries.keys().onClose(open::decrementAndGet);
              }
            });
    for (int slot : reserve(table, 3 * CachedTable.SWEPT_PER_SNAPSHOT)) {
      write(table, slot, "");
    }
    table.save();
    table.expire(value -> false);
    table.trim();
    for (int row = 0; row < 10 && open.get() == 0; row++) {
      write(table, table.slot(row, null), "");
      table.save();
      table.trim();
    }
    assertThat(open).hasValue(1);

    for (int snapshot = 0; snapshot < 4; snapshot++) {
      table.save();
    }

    assertThat(open).hasValue(0);
  }

  @SuppressWarnings("unchecked")
  private TableStore open(SlotContent content, RowState<byte[]> state) {
    TypeSerializer<?> strings = StringSerializer.INSTANCE;
    return TableStore.cached(
        content,
        state,
        pages,
        new FlinkKeyGroups(4),
        (TypeSerializer<Object>) strings,
        new CacheLimits(100_000, BUDGET, text -> ((String) text).length()));
  }

  private static int[] reserve(TableStore table, int rows) throws Exception {
    int[] slots = IntStream.range(0, rows).map(row -> table.reserve(row, null, -1)).toArray();
    table.loadReserved(rows);
    return slots;
  }

  private static void write(TableStore table, int slot, String text) {
    if (table.isOrdered()) {
      table.writePartition(
          slot, table.partition(slot).with(new byte[] {1}, text, text.length()), 1);
    } else {
      table.write(slot, text);
    }
  }

  private static long heldBy(TableStore table) {
    return IntStream.range(0, table.rows().size()).filter(table.rows()::isPresent).count();
  }

  private static String textOf(int row) {
    return row + "x".repeat(ROW_BYTES);
  }
}
