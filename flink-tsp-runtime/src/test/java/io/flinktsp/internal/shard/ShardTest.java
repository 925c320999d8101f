package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.store.CacheLimits;
import io.flinktsp.internal.store.CachedTable;
import io.flinktsp.internal.store.ResidentTable;
import io.flinktsp.internal.store.RowState;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.store.SlotContent;
import io.flinktsp.internal.store.TableStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardTest {
  private static final int RETENTION_MILLIS = 2000;
  private static final TransactionFunction<?, ?> ONCE =
      TransactionFunction.named("once", Long.class)
          .preProcess((number, keys) -> {})
          .idempotent(String::valueOf, number -> "", Duration.ofMillis(RETENTION_MILLIS))
          .procedure((number, tx) -> {});

  /** A resident cache looks for expired rows only once it has 65,536. */
  @ParameterizedTest
  @CsvSource({"true, 200000, 70000", "false, 50000, 6000"})
  void expiredIdsLeaveTheStoreAndLiveOnesStay(boolean resident, int ids, int mostStored)
      throws Exception {
    Fixture fixture = new Fixture(new Configuration(), ONCE);
    IdStore store = new IdStore(resident);
    try (Shard shard = fixture.open(store, new Backlog(fixture.serializers, store, 1 << 30))) {
      for (long first = 0; first < ids; first += 500) {
        fixture.send(shard, first, first + 500);
        shard.advance(first + 499);
        Fixture.settle(shard);
      }
      shard.save();
    }

    assertThat(store.rows.size()).isLessThan(mostStored);
    assertThat(LongStream.range(ids - 1 - RETENTION_MILLIS, ids).mapToObj(String::valueOf))
        .allMatch(id -> store.rows.containsKey(new RowKey(RowKey.codeOf(id, id), id)));
  }

  @Test
  void aLateEventThatWaitsAboveTheRestoredFrontierIsMadeKnownToQuietRouters() throws Exception {
    Fixture fixture = new Fixture(new Configuration().set(TspOptions.RUN_LATE_EVENTS, true), ONCE);
    fixture.store.saveFrontier(100);
    Backlog backlog = new Backlog(fixture.serializers, fixture.store, 1 << 30);
    try (Shard shard = fixture.open(fixture.store, backlog)) {
      fixture.send(shard, 50, 51);
    }

    assertThat(backlog.highestRestored()).isEqualTo(101);
  }

  /** Holds the rows of the one table in use, and no bundles. */
  private static final class IdStore implements ShardStore, RowState<Object> {
    final Map<RowKey, Object> rows = new HashMap<>();
    private final boolean resident;

    IdStore(boolean resident) {
      this.resident = resident;
    }

    @Override
    public TableStore openTable(int table) {
      return resident
          ? new ResidentTable(SlotContent.OBJECTS, this::replace, new FlinkKeyGroups(128))
          : new CachedTable(
              SlotContent.OBJECTS, this, new CacheLimits(100, Long.MAX_VALUE, value -> 0));
    }

    private void replace(List<Rows> blocks) {
      rows.clear();
      for (Rows block : blocks) {
        for (int slot = 0; slot < block.size(); slot++) {
          rows.put(block.key(slot), block.value(slot));
        }
      }
    }

    @Override
    public Object read(RowKey key) {
      return rows.get(key);
    }

    @Override
    public void write(RowKey key, Object value) {
      rows.compute(key, (unused, old) -> value);
    }

    @Override
    public Stream<RowKey> keys() {
      return List.copyOf(rows.keySet()).stream();
    }

    @Override
    public long restoreFrontier() {
      return Long.MIN_VALUE;
    }

    @Override
    public Bundle nextRestored() {
      return null;
    }

    @Override
    public long put(Bundle bundle) {
      throw new AssertionError("Nothing should be left to store");
    }

    @Override
    public Bundle get(int input, long number) {
      throw new AssertionError("Nothing was stored");
    }

    @Override
    public void remove(int input, long number) {}

    @Override
    public void saveFrontier(long frontier) {}
  }
}
