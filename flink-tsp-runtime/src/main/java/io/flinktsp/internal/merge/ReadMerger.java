package io.flinktsp.internal.merge;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Reading;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Observers;
import io.flinktsp.internal.definition.Places;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.Sums;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;

/** Passes the rows of scans on, and ends each answer once all shards have ended their share. */
final class ReadMerger {
  private final Observers observers;
  private final Merger.Output output;
  private final Places places;
  private final Catalog catalog;
  final Activity activity = new Activity();
  private final List<TypeSerializer<Object>> results;

  /** By shard, the shares of the reads that another shard has yet to end. */
  private final List<Queue<MergerInput.Share>> shares = new ArrayList<>();

  ReadMerger(Definition definition, Serializers serializers, Merger.Output output) {
    observers = definition.observers();
    places = new Places(definition, serializers);
    this.output = output;
    catalog = serializers.catalog();
    results = IntStream.range(0, observers.reads().size()).mapToObj(serializers::results).toList();
  }

  void pass(MergerInput.Scanned scanned) throws IOException {
    ReadPoint point = scanned.point();
    int read = observers.indexOf(point.read());
    DataInputDeserializer in = new DataInputDeserializer(scanned.results());
    for (int row = 0; row < scanned.rows(); row++) {
      emit(
          read, Reading.row(point.request(), point.timestamp(), results.get(read).deserialize(in)));
    }
  }

  void add(MergerInput.Share share) throws Exception {
    while (shares.size() < share.shards()) {
      shares.add(new ArrayDeque<>());
    }
    shares.get(share.shard()).add(share);
    if (shares.stream().noneMatch(Queue::isEmpty)) {
      List<MergerInput.Share> all = shares.stream().map(Queue::remove).toList();
      if (all.stream().anyMatch(other -> other.point().compareTo(share.point()) != 0)) {
        throw new IllegalStateException("The shards disagree on which read is next");
      }
      int read = observers.indexOf(share.point().read());
      emit(read, answer(read, share.point(), withCounters(read, all)));
    }
  }

  void refuse(MergerInput.Refused refused) {
    emit(observers.indexOf(refused.point().read()), failed(refused.point(), refused.reason()));
  }

  void checkNoneIsOpen() {
    if (!shares.stream().allMatch(Queue::isEmpty)) {
      throw new IllegalStateException("Some shards have answered a read that others have not");
    }
  }

  /** Sums the shards' parts of the counters, and reads the totals as one more share. */
  private List<MergerInput.Share> withCounters(int read, List<MergerInput.Share> all)
      throws Exception {
    Map<Integer, Map<RowKey, Object>> totals = new HashMap<>();
    for (MergerInput.Share share : all) {
      for (RowChange part : share.parts()) {
        totals
            .computeIfAbsent(part.table(), table -> new LinkedHashMap<>())
            .merge(part.key(), requireNonNull(part.after()), Sums::of);
      }
    }
    if (totals.isEmpty()) {
      return all;
    }
    Scan.Source counters =
        (table, visitor) -> {
          for (Map.Entry<RowKey, Object> total : totals.getOrDefault(table, Map.of()).entrySet()) {
            if (!visitor.visit(total.getKey(), total.getValue())) {
              return;
            }
          }
        };
    List<MergerInput.Scanned> batches = new ArrayList<>();
    MergerInput.Share own =
        new Scan(
                observers.read(read),
                all.get(0).point(),
                results.get(read),
                batches::add,
                places,
                activity)
            .run(catalog, counters, 0, 1, List.of());
    for (MergerInput.Scanned batch : batches) {
      pass(batch);
    }
    return Stream.concat(all.stream(), Stream.of(own)).toList();
  }

  private Reading<Object> answer(int read, ReadPoint point, List<MergerInput.Share> all)
      throws InterruptedException {
    for (MergerInput.Share share : all) {
      if (share.failure() != null) {
        return failed(point, share.failure());
      }
    }
    Fold fold = new Fold(observers.read(read), results.get(read));
    Supplier<String> description =
        () -> places.describe(point.read(), point.timestamp(), "results of the shards");
    activity.enter(description);
    try {
      for (MergerInput.Share share : all) {
        if (share.folded().length > 0) {
          fold.add(results.get(read).deserialize(new DataInputDeserializer(share.folded())));
        }
      }
      // A result that cannot be serialized would fail the job when emitted, after each restart.
      byte[] unused = fold.toBytes();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      return failed(point, Fold.failureOf(e));
    } catch (Error e) {
      Places.attach(e, description);
      throw e;
    } finally {
      activity.exit();
    }
    return Reading.complete(
        point.request(),
        point.timestamp(),
        fold.value(),
        all.stream().mapToLong(MergerInput.Share::rows).sum());
  }

  private void emit(int read, Reading<Object> reading) {
    output.emit(observers.streamOfRead(read), reading, reading.timestamp());
  }

  private static Reading<Object> failed(ReadPoint point, String failure) {
    return Reading.failed(point.request(), point.timestamp(), failure);
  }
}
