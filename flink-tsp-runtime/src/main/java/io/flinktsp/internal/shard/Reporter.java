package io.flinktsp.internal.shard;

import io.flinktsp.api.LogScope;
import io.flinktsp.api.Reading;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Observers;
import io.flinktsp.internal.definition.Periods;
import io.flinktsp.internal.definition.Places;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.exchange.Neighbours;
import io.flinktsp.internal.log.Command;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.merge.Scan;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.order.ReadRequest;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.txn.Effects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A shard's side of change streams, reads and the command log: everything that it tells the merger.
 */
public final class Reporter {
  private final Definition definition;
  private final Observers observers;
  private final Serializers serializers;
  private final Catalog catalog;

  private final @Nullable Commands commands;

  /** Whether the merger has transactions to put in order. */
  private final boolean ordering;

  private final Activity activity;
  private final int self;
  private final int shards;
  private final int mergers;

  /** Tells whether a key's code is this shard's. */
  private final LongPredicate isOwn;

  private MergerInput.@Nullable Moment reported;

  /** No other thread may use the definition's mappers. */
  public Reporter(
      Definition definition,
      Serializers serializers,
      @Nullable Neighbours neighbours,
      int mergers,
      Activity activity) {
    this.activity = activity;
    this.definition = definition;
    this.serializers = serializers;
    this.mergers = mergers;
    self = neighbours == null ? 0 : neighbours.self();
    shards = neighbours == null ? 1 : neighbours.placement().shards();
    isOwn = code -> neighbours == null || neighbours.placement().ownerOf(code) == neighbours.self();
    observers = definition.observers();
    catalog = serializers.catalog();

    LogScope log = observers.log();
    commands = log == null ? null : new Commands(log, serializers);
    ordering = !observers.watched().isEmpty() || log != null;
  }

  /**
   * Makes a read pending, or refuses it. All shards decide alike: a request that its router let
   * pass can be behind only a restored frontier, which they share.
   */
  void accept(ReadRequest request, Backlog backlog, Emitter out) {
    ReadPoint point = request.point();
    boolean late = point.timestamp() <= backlog.frontier();
    if (point.isPeriodic()) {
      if (!late || definition.settings().time().runLateEvents()) {
        Periods periods = Periods.of(observers.read(observers.indexOf(point.read())));
        long runsAt = late ? backlog.frontier() + 1 : point.timestamp();
        backlog.addRead(new ReadPoint(point.read(), null, periods.endOf(runsAt)));
      }
    } else if (request.refusal() == null && !late) {
      backlog.addRead(point);
    } else if (self == 0) {
      out.tellMerger(
          new MergerInput.Refused(
              point, Objects.requireNonNullElse(request.refusal(), Reading.LATE)));
    }
  }

  /** Runs a read on rows that are those as of its timestamp. */
  void read(ReadPoint point, TableStore[] tables, Emitter out) throws Exception {
    int read = observers.indexOf(point.read());
    List<RowChange> parts = new ArrayList<>();
    for (int table :
        observers.read(read).parts().stream()
            .mapToInt(part -> Catalog.indexIn(catalog.tables(), part.table()))
            .distinct()
            .toArray()) {
      if (catalog.get(table).table().isCounter()) {
        tables[table].scan((key, part) -> parts.add(new RowChange(table, key, null, part)));
      }
    }
    Scan.Source own =
        (table, visitor) -> {
          if (catalog.get(table).table().isReference()) {
            tables[table].scan((key, held) -> !isOwn.test(key.code()) || visitor.visit(key, held));
          } else if (!catalog.get(table).table().isCounter()) {
            tables[table].scan(visitor);
          }
        };
    out.tellMerger(
        new Scan(
                observers.read(read),
                point,
                serializers.results(read),
                out::tellMerger,
                new Places(definition, serializers),
                activity)
            .run(catalog, own, self, shards, parts));
  }

  /** Call before a wave runs. */
  void watch(Wave wave) throws IOException {

    if (commands != null) {
      commands.prepare(wave);
    }
  }

  void reportCommits(Wave wave, int from, int to, boolean catchingUp, Emitter out)
      throws IOException {
    for (int position = from; ordering && position < to; position++) {
      Command command = commands == null ? null : commands.of(wave, position);
      if (!(wave.output(position) instanceof Effects effects)) {
        report(wave, position, catchingUp, 0, List.of(), command, out);
        continue;
      }
      List<Effects.Run> runs = effects.runs();
      for (int step = 0; step < runs.size(); step++) {
        if (step > 0 && commands != null) {
          command =
              commands.of(runs.get(step), wave.bundle(position).timestamp(wave.index(position)));
        }
        report(wave, position, catchingUp, step, runs.get(step).changes(), command, out);
      }
    }
  }

  private void report(
      Wave wave,
      int position,
      boolean catchingUp,
      int step,
      List<RowChange> changes,
      @Nullable Command command,
      Emitter out) {
    if (changes.isEmpty() && command == null) {
      return;
    }
    Bundle bundle = wave.bundle(position);
    int index = wave.index(position);
    MergerInput.Moment moment = new MergerInput.Moment(catchingUp, bundle.timestamp(index));
    for (int merger = 0; merger < mergers; merger++) {
      List<RowChange> own = mergers == 1 ? changes : changesFor(merger, changes);
      Command logged = merger == 0 ? command : null;
      if (!own.isEmpty() || logged != null) {
        out.tellMerger(
            merger,
            new MergerInput.Commit(
                moment,
                bundle.orderKey(index),
                bundle.arrival(index),
                bundle.ordinal(index),
                step,
                own,
                logged));
      }
    }
  }

  private List<RowChange> changesFor(int merger, List<RowChange> changes) {
    return changes.stream()
        .filter(
            change ->
                (Integer.toUnsignedLong(change.key().hashCode()) * mergers) >>> Integer.SIZE
                    == merger)
        .toList();
  }

  /** Says that all transactions before the timestamp whose home is this shard have run. */
  void reportProgress(long timestamp, boolean catchingUp, Emitter out) {
    MergerInput.Moment moment = new MergerInput.Moment(catchingUp, timestamp);
    if (ordering && (reported == null || moment.compareTo(reported) > 0)) {
      reported = moment;
      for (int merger = 0; merger < mergers; merger++) {
        out.tellMerger(merger, new MergerInput.Progress(self, shards, moment));
      }
    }
  }
}
