package io.flinktsp.internal.merge;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.FailedByOptionException;
import io.flinktsp.internal.definition.Places;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.TableStore;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * One shard's share of one read, or the merger's, which is the counters. What the user's code
 * throws fails the answer, not the job.
 */
public final class Scan {
  private static final int BATCH_BYTES = 32 * 1024;

  private final ConsistentRead<Object> read;
  private final ReadPoint point;
  private final TypeSerializer<Object> results;
  private final Fold fold;
  private final Consumer<MergerInput.Scanned> merger;
  private final DataOutputSerializer batch = new DataOutputSerializer(256);
  private final Places places;
  private final Activity activity;
  private final Supplier<String> description = this::describe;

  // The row that the mapper has.
  private @Nullable BoundTable currentTable;
  private @Nullable RowKey currentKey;

  private int batchRows;
  private long rows;
  private @Nullable String failure;

  public Scan(
      ConsistentRead<Object> read,
      ReadPoint point,
      TypeSerializer<Object> results,
      Consumer<MergerInput.Scanned> merger,
      Places places,
      Activity activity) {
    this.places = places;
    this.activity = activity;
    this.read = read;
    this.point = point;
    this.results = results;
    this.merger = merger;
    fold = new Fold(read, results);
    failure =
        places.failing(read.name()).stream()
            .filter(place -> place.matches(point.timestamp(), () -> null))
            .findAny()
            .map(FailedByOptionException::reasonFor)
            .orElse(null);
  }

  /** Shows a visitor the rows or partitions of a table that are in a share. */
  public interface Source {
    void scan(int table, TableStore.Visitor visitor) throws Exception;
  }

  /**
   * Reads all tables, whose rows are those as of the read, and returns the end of the share.
   *
   * @param parts what the shard has of the read's counters
   */
  public MergerInput.Share run(
      Catalog catalog, Source tables, int shard, int shards, List<RowChange> parts)
      throws Exception {
    for (ConsistentRead.Part<?, ?, Object> part : read.parts()) {
      int table = Catalog.indexIn(catalog.tables(), part.table());
      if (failure == null) {
        BoundTable bound = catalog.get(table);
        TableStore.Visitor rowVisitor = (key, stored) -> visit(part, bound, key, stored);
        tables.scan(table, (key, stored) -> bound.visit(key, stored, rowVisitor));
      }
    }
    byte[] folded = {};
    if (failure == null) {
      sendBatch();
      try {
        folded = fold.toBytes();
      } catch (IOException | RuntimeException e) {
        failure = Fold.failureOf(e);
      }
    }
    return new MergerInput.Share(shard, shards, point, rows, folded, failure, parts);
  }

  private boolean visit(
      ConsistentRead.Part<?, ?, Object> part, BoundTable table, RowKey key, Object stored)
      throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Object value = table.valueAt(stored, point.timestamp());
    currentTable = table;
    currentKey = key;
    activity.enter(description);
    try {
      if (value != null) {
        take(map(part, table.keyOf(key), table.copy(value)));
      }
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      failure = "The %s could not be read: %s".formatted(table.describe(key), e);
      return false;
    } catch (Error e) {
      Places.attach(e, description);
      throw e;
    } finally {
      activity.exit();
    }
    if (batch.length() >= BATCH_BYTES) {
      sendBatch();
    }
    return true;
  }

  private String describe() {
    return places.describe(
        read.name(),
        point.timestamp(),
        requireNonNull(currentTable).describe(requireNonNull(currentKey)));
  }

  private void take(@Nullable Object result) throws Exception {
    if (result == null) {
      return;
    }
    rows++;
    if (read.combiner().isPresent()) {
      fold.add(result);
    } else {
      results.serialize(result, batch);
      batchRows++;
    }
  }

  private void sendBatch() {
    if (batchRows > 0) {
      merger.accept(new MergerInput.Scanned(point, batchRows, batch.getCopyOfBuffer()));
      batch.clear();
      batchRows = 0;
    }
  }

  @SuppressWarnings("unchecked") // They are a key and a value of the part's table.
  private static <K, V> @Nullable Object map(
      ConsistentRead.Part<K, V, Object> part, Object key, Object value) throws Exception {
    return part.mapper().map((K) key, (V) value);
  }
}
