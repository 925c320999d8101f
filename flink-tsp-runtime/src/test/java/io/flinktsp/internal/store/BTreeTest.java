package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.memory.MemoryEntries;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BTreeTest {
  private static final RowKey PARTITION = new RowKey(7, null);
  private static final KeyGroups GROUPS = new FlinkKeyGroups(128);

  private final KeyCodec keys = KeyCodec.of(Types.LONG, "test");
  private final MemoryEntries roots = new MemoryEntries();
  private final MemoryEntries pages = new MemoryEntries();
  private final Counting countedPages = new Counting();

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 9, 100_000})
  void behavesLikeASortedMapThroughAbortsEvictionsAndRestores(int cacheRows) throws Exception {
    Random random = new Random(cacheRows);
    NavigableMap<Long, Object> model = new TreeMap<>();
    TableStore table = open(cacheRows);
    for (int step = 0; step < 6_000; step++) {
      // Each round grows, and then deletes runs of neighbours until nothing is left.
      boolean growing = step % 2_000 < 700;
      NavigableMap<Long, Object> changed = new TreeMap<>(model);
      OrderedRows before = rowsOf(table);
      OrderedRows rows = before;
      for (int write = random.nextInt(1, 4); write > 0; write--) {
        Long key = random.nextLong(-600, 600);
        key =
            growing || changed.isEmpty()
                ? key
                : requireNonNullElse(
                    changed.ceilingKey(step % 3 == 0 ? key : 5L), changed.firstKey());
        String value =
            growing && random.nextInt(8) > 0
                ? step + "x".repeat(random.nextInt(50) == 0 ? 9_000 : 0)
                : null;
        changed.compute(key, (same, old) -> value);
        rows = rows.with(keys.encode(key), value, value == null ? 0 : value.length());
      }
      assertSameRange(rows, changed, random);
      assertSameRange(before, model, random);
      if (random.nextInt(5) > 0) {
        table.writePartition(table.slot(PARTITION.code(), null), rows, 1);
        model = changed;
      }
      table.trim();
      if (step % 97 == 0) {
        table.save();
        assertThat(storedKeys()).containsExactlyInAnyOrderElementsOf(model.keySet());
        table = random.nextBoolean() ? table : open(cacheRows);
      }
    }
    table.save();
    assertThat(model).isEmpty();
    assertThat(roots.entries()).isEmpty();
    assertThat(pages.entries()).isEmpty();
  }

  @Test
  void aTreeOnTheHeapBehavesLikeASortedMap() {
    Random random = new Random(2);
    NavigableMap<Long, Object> model = new TreeMap<>();
    OrderedRows rows = BTree.onHeap();
    for (int step = 0; step < 20_000; step++) {
      long key = random.nextLong(-1_500, 1_500);
      Object value = random.nextInt(10) < (step < 10_000 ? 8 : 1) ? step : null;
      model.compute(key, (same, old) -> value);
      rows = rows.with(keys.encode(key), value, 4);
      assertSameRange(rows, model, random);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 6, 20})
  void keysMayShareAnyPrefixAndBeginOneAnother(int sharedBytes) {
    Random random = new Random(sharedBytes);
    NavigableMap<byte[], Object> model = new TreeMap<>(KeyRange::compare);
    OrderedRows rows = BTree.onHeap();
    for (int step = 0; step < 20_000; step++) {
      byte[] key = anyKey(random, sharedBytes);
      assertThat(rows.get(key)).isEqualTo(model.get(key));
      RowCursor next = rows.cursor(KeyRange.ALL.startingAt(key), false);
      assertThat(next.next() ? next.key() : null).isEqualTo(model.ceilingKey(key));

      boolean puts = model.isEmpty() || random.nextInt(10) < (step % 5_000 < 2_000 ? 8 : 1);
      byte[] changed = puts ? key : requireNonNullElse(model.ceilingKey(key), model.firstKey());
      Object value = puts ? step : null;
      model.compute(changed, (same, old) -> value);
      rows = rows.with(changed, value, 4);
    }
  }

  @Test
  void aPageOfRowsAndAWriteTouchFewPagesOfALargePartition() throws Exception {
    TableStore table = open(1_000);
    for (long key = 0; key < 200_000; key++) {
      table.writePartition(
          table.slot(PARTITION.code(), null), rowsOf(table).with(keys.encode(key), "row", 4), 1);
      table.trim();
    }
    table.save();
    table = open(1_000);
    countedPages.reads = 0;
    countedPages.writes = 0;

    RowCursor cursor = rowsOf(table).cursor(KeyRange.ALL.endingAt(keys.encode(100_000L)), true);
    for (long key = 99_999; key >= 99_980; key--) {
      assertThat(cursor.next()).isTrue();
      assertThat(keys.decode(cursor.key())).isEqualTo(key);
    }
    assertThat(countedPages.reads).isBetween(1, 6);

    table.writePartition(
        table.slot(PARTITION.code(), null), rowsOf(table).with(keys.encode(5L), "new", 4), 1);
    table.save();
    assertThat(countedPages.writes).isEqualTo(1);
    assertThat(pages.entries().keySet())
        .allMatch(key -> GROUPS.groupOf(key.code()) == GROUPS.groupOf(PARTITION.code()));
    assertThat(pages.entries().keySet().stream().map(RowKey::hashCode).distinct().count())
        .isGreaterThan(pages.entries().size() * 9L / 10);
  }

  @Test
  void expiredRowsLeaveAsOthersAreWritten() throws Exception {
    TableStore table = open(4);
    long[] now = {0};
    table.expire(value -> Long.parseLong((String) value) < now[0] - 100);
    for (; now[0] < 5_000; now[0]++) {
      int slot = table.slot(now[0] / 1_000, null);
      table.writePartition(
          slot, table.partition(slot).with(keys.encode(now[0]), "" + now[0], 4), 1);
      table.trim();
    }
    table.save();

    assertThat(storedKeys()).hasSizeBetween(100, 300).contains(4_900L, 4_999L);
  }

  private static byte[] anyKey(Random random, int sharedBytes) {
    int shared = random.nextInt(30) == 0 ? random.nextInt(sharedBytes + 1) : sharedBytes;
    byte[] key = new byte[1 + shared + random.nextInt(12)];
    for (int at = 1 + shared; at < key.length; at++) {
      key[at] = (byte) (random.nextInt(4) == 0 ? -random.nextInt(1, 3) : 0);
    }
    return key;
  }

  private void assertSameRange(OrderedRows rows, NavigableMap<Long, Object> model, Random random) {
    long from = random.nextLong(-700, 700);
    long to = from + random.nextInt(random.nextInt(20) == 0 ? 2_000 : 40);
    boolean descending = random.nextBoolean();
    NavigableMap<Long, Object> expected = model.subMap(from, true, to, false);
    List<Map.Entry<Object, Object>> found = new ArrayList<>();
    for (RowCursor cursor =
            rows.cursor(new KeyRange(keys.encode(from), keys.encode(to)), descending);
        cursor.next(); ) {
      found.add(Map.entry(keys.decode(cursor.key()), cursor.value()));
    }
    assertThat(found)
        .isEqualTo(List.copyOf((descending ? expected.descendingMap() : expected).entrySet()));
    assertThat(rows.get(keys.encode(from))).isEqualTo(model.get(from));
  }

  private List<Long> storedKeys() throws Exception {
    List<Long> found = new ArrayList<>();
    for (MemoryEntries state : List.of(roots, pages)) {
      for (byte[] page : state.entries().values()) {
        PageFormat.forEachRow(page, (key, value) -> found.add((Long) keys.decode(key)));
      }
    }
    return found;
  }

  private static OrderedRows rowsOf(TableStore table) throws Exception {
    return table.partition(table.slot(PARTITION.code(), null));
  }

  @SuppressWarnings("unchecked")
  private TableStore open(int cacheRows) {
    TypeSerializer<?> strings = StringSerializer.INSTANCE;
    return TableStore.cached(
        SlotContent.PARTITIONS,
        roots,
        countedPages,
        GROUPS,
        (TypeSerializer<Object>) strings,
        new CacheLimits(cacheRows, Long.MAX_VALUE, value -> 0));
  }

  private final class Counting implements RowState<byte[]> {
    int reads;
    int writes;

    @Override
    public byte[] read(RowKey key) {
      reads++;
      return pages.read(key);
    }

    @Override
    public void write(RowKey key, byte[] value) {
      writes++;
      pages.write(key, value);
    }

    @Override
    public Stream<RowKey> keys() {
      return pages.keys();
    }
  }
}
