package io.flinktsp.internal.merge;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Change;
import io.flinktsp.internal.definition.Observers;
import io.flinktsp.internal.log.BlockWriter;
import io.flinktsp.internal.log.Command;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Puts the shards' commits into the serial order, emits them as {@link Change}s, and logs their
 * commands.
 */
final class ChangeMerger {
  private final Catalog catalog;
  private final Merger.Output output;
  private final @Nullable BlockWriter log;
  private final CommitQueue waiting;

  /** Whether a shard reports in the serial order. Follow-ups of different partitions may not. */
  private final boolean shardsKeepOrder;

  // By table: its stream, and the position of its last change in the commit at hand.
  private final int[] streams;
  private final int[] lastChange;

  /** By shard. Empty until one says how many there are. */
  private MergerInput.Moment[] progress = {};

  private MergerInput.Moment lastEmitted = MergerInput.Moment.START;
  private long ordinal = -1;

  ChangeMerger(
      Observers observers,
      Catalog catalog,
      Merger.Output output,
      @Nullable BlockWriter log,
      CommitQueue waiting,
      boolean shardsKeepOrder) {
    this.shardsKeepOrder = shardsKeepOrder;
    this.waiting = waiting;
    this.log = log;
    this.catalog = catalog;
    this.output = output;
    streams = new int[catalog.size()];
    lastChange = new int[catalog.size()];
    Arrays.setAll(streams, table -> observers.watched().indexOf(table));
  }

  /**
   * A single shard reports in the serial order, and has said that it is the only one before it
   * does.
   */
  void add(MergerInput.Commit commit) throws IOException {
    if (progress.length == 1 && shardsKeepOrder) {
      emit(commit);
    } else {
      waiting.add(commit);
    }
  }

  /** Emits what no shard can precede any more, so that a large jump in time does not pile up. */
  void note(MergerInput.Progress news) throws IOException {
    if (progress.length == 0) {
      progress = new MergerInput.Moment[news.shards()];
      Arrays.fill(progress, MergerInput.Moment.START);
    }
    progress[news.shard()] = news.moment();
    MergerInput.Moment least = Collections.min(Arrays.asList(progress));
    emitWhile(moment -> moment.compareTo(least) < 0);
  }

  void emitThrough(long timestamp) throws IOException {
    MergerInput.Moment last = new MergerInput.Moment(false, timestamp);
    emitWhile(moment -> moment.compareTo(last) <= 0);
  }

  private void emitWhile(Predicate<MergerInput.Moment> isDue) throws IOException {
    for (MergerInput.Commit commit; (commit = waiting.pollIf(isDue)) != null; ) {
      emit(commit);
    }
  }

  private void emit(MergerInput.Commit commit) {
    Command command = commit.command();
    if (command != null) {
      requireNonNull(log).add(command);
    }
    if (commit.changes().isEmpty()) {
      return;
    }
    ordinal = commit.moment().compareTo(lastEmitted) == 0 ? ordinal + 1 : 0;
    lastEmitted = commit.moment();
    long timestamp = lastEmitted.timestamp();
    List<RowChange> changes = commit.changes();
    for (int i = 0; i < changes.size(); i++) {
      lastChange[changes.get(i).table()] = i;
    }
    for (int i = 0; i < changes.size(); i++) {
      RowChange change = changes.get(i);
      int table = change.table();
      output.emit(
          streams[table],
          Change.of(
              catalog.get(table).keyOf(change.key()),
              change.before(),
              change.after(),
              timestamp,
              ordinal,
              lastChange[table] == i,
              changes.size()),
          timestamp);
    }
  }
}
