package io.flinktsp.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.RowKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both caches behave as a map does, however they are trimmed and saved. */
class TableStoreTest {
  private static final KeyGroups GROUPS = new FlinkKeyGroups(16);

  private final Map<RowKey, Object> model = new HashMap<>();
  private final Map<RowKey, Object> stored = new HashMap<>();
  private final List<RowKey> loaded = new ArrayList<>();
  private List<Rows> blocks = List.of();

  private final RowState<Object> store =
      new RowState<Object>() {
        @Override
        public Object read(RowKey key) {
          loaded.add(key);
          return stored.get(key);
        }

        @Override
        public void write(RowKey key, Object value) {
          stored.compute(key, (unused, old) -> value);
        }

        @Override
        public Stream<RowKey> keys() {
          return List.copyOf(stored.keySet()).stream();
        }
      };

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 2", "true, 100", "false, 700", "false, 5000"})
  void aWriteBackCacheKeepsItsBoundAndLosesNothing(boolean packed, int capacity) throws Exception {
    SplittableRandom random = new SplittableRandom(capacity);
    TableStore cache =
        new CachedTable(
            packed ? SlotContent.NUMBERS : SlotContent.OBJECTS,
            store,
            new CacheLimits(capacity, Long.MAX_VALUE, value -> 0));
    for (int wave = 0; wave < 200; wave++) {
      runWave(cache, random, random.nextInt(600), 3_000, 70);
      assertThat(cache.rows().size()).isLessThanOrEqualTo(capacity);
      if (random.nextInt(10) == 0) {
        cache.save();
        assertEquals(model, stored);
      }
    }
  }

  @Test
  void aTableThatExpiresReadsFewOfTheRowsThatItLacksAndFindsAllThatItHas() throws Exception {
    long lifetime = 5_000;
    long[] now = {0};
    LongStream.range(-lifetime, 0).forEach(id -> stored.put(new RowKey(id, null), id));
    TableStore cache =
        new CachedTable(
            SlotContent.OBJECTS, store, new CacheLimits(100, Long.MAX_VALUE, value -> 0));
    cache.expire(issued -> (Long) issued < now[0] - lifetime);
    SplittableRandom random = new SplittableRandom(1);
    int readsOfNewRows = 0;
    for (; now[0] < 10 * lifetime; now[0]++) {
      loaded.clear();
      int slot = cache.slot(now[0], null);
      readsOfNewRows += now[0] > 2 * lifetime ? loaded.size() : 0;
      assertEquals(null, cache.value(slot));
      cache.write(slot, now[0]);
      long earlier = now[0] - random.nextLong(lifetime);
      assertEquals(earlier, cache.value(cache.slot(earlier, null)));
      cache.trim();
    }

    assertThat(readsOfNewRows).isLessThan(400);
    assertThat(stored).hasSizeLessThan(2 * (int) lifetime);
  }

  @Test
  void rowsThatAreUsedAgainOutlastThoseThatAreNot() throws Exception {
    TableStore cache =
        new CachedTable(
            SlotContent.NUMBERS, store, new CacheLimits(100, Long.MAX_VALUE, value -> 0));
    for (long cold = 100; cold < 3_000; cold++) {
      cache.slot(cold, null);
      cache.slot(cold < 1_000 ? cold : cold % 10, null);
      cache.trim();
    }

    assertThat(loaded.stream().filter(key -> key.code() < 10)).hasSizeBetween(10, 20);
  }

  @Test
  void aRowInEveryWaveIsLoadedOnce() throws Exception {
    TableStore cache =
        new CachedTable(
            SlotContent.NUMBERS, store, new CacheLimits(100, Long.MAX_VALUE, value -> 0));
    for (long cold = 1; cold < 3_000; cold++) {
      cache.slot(0, null);
      cache.slot(cold, null);
      cache.trim();
    }

    assertThat(loaded).containsOnlyOnce(new RowKey(0, null));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResidentCacheDropsMissingRowsAndLosesNothing(boolean packed) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    TableStore cache =
        new ResidentTable(
            packed ? SlotContent.NUMBERS : SlotContent.OBJECTS, saved -> blocks = saved, GROUPS);
    for (int wave = 1; wave <= 60; wave++) {
      runWave(cache, random, 4_000, 500_000, 10);
      if (wave % 20 == 0) {
        cache.save();
        assertEquals(model, rowsIn(blocks));
      }
    }

    assertThat(cache.rows().size()).isLessThan(1 << 16);
  }

  @Test
  void aDeletionThatWasTrimmedAwayIsStillSaved() throws Exception {
    TableStore cache = new ResidentTable(SlotContent.NUMBERS, saved -> blocks = saved, GROUPS);
    cache.write(cache.slot(0, null), 1L);
    cache.save();
    cache.write(cache.slot(0, null), null);
    for (long missing = 1; missing < 100_000; missing++) {
      cache.slot(missing, null);
    }
    cache.trim();
    assertThat(cache.rows().size()).isZero();
    cache.save();

    assertThat(rowsIn(blocks)).isEmpty();
  }

  /** Flink writes the blocks out on another thread while transactions go on. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void savedBlocksNeverChange(boolean packed) throws Exception {
    SplittableRandom random = new SplittableRandom(2);
    TableStore cache =
        new ResidentTable(
            packed ? SlotContent.NUMBERS : SlotContent.OBJECTS, saved -> blocks = saved, GROUPS);
    runWave(cache, random, 500, 100, 70);
    cache.save();
    List<Rows> first = blocks;
    Map<RowKey, Object> then = Map.copyOf(model);
    runWave(cache, random, 500, 100, 70);
    cache.save();

    assertEquals(then, rowsIn(first));
  }

  /** Finds all slots first and uses them afterwards, as a shard does. Keys collide in fours. */
  private void runWave(
      TableStore cache, SplittableRandom random, int size, int keys, int putPercent)
      throws Exception {
    RowKey[] rows = new RowKey[size];
    int[] slots = new int[size];
    for (int i = 0; i < size; i++) {
      int key = random.nextInt(random.nextInt(4) == 0 ? 20 : keys);
      rows[i] = new RowKey(key / 4, "key " + key);
      int guess = random.nextBoolean() ? cache.slotHint(rows[i].code()) : random.nextInt(-1, 1_000);
      slots[i] = cache.reserve(rows[i].code(), rows[i].body(), guess);
    }
    cache.loadReserved(slots.length);
    for (int i = 0; i < size; i++) {
      assertEquals(model.get(rows[i]), cache.value(slots[i]));
      if (random.nextBoolean()) {
        Long value = random.nextInt(100) < putPercent ? Long.valueOf(random.nextLong()) : null;
        cache.write(slots[i], value);
        model.compute(rows[i], (unused, old) -> value);
      }
    }
    cache.trim();
  }

  private static Map<RowKey, Object> rowsIn(List<Rows> blocks) {
    Map<RowKey, Object> rows = new HashMap<>();
    for (int group = 0; group < blocks.size(); group++) {
      Rows block = blocks.get(group);
      for (int slot = 0; slot < block.size(); slot++) {
        assertEquals(group, GROUPS.groupOf(block.code(slot)));
        assertEquals(null, rows.put(block.key(slot), block.value(slot)));
      }
    }
    return rows;
  }
}
