package io.flinktsp.internal.merge;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.merge.MergerInput.Commit;
import io.flinktsp.internal.store.HeapSizes;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.SpillFile;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * The commits that wait for slower shards, earliest first. Whenever those on the heap have spent
 * the budget, they are spilled as one sorted run.
 */
final class CommitQueue {
  /** A commit or a change, with its key but without its values. */
  private static final long OVERHEAD_BYTES = 128;

  private final SpillFile file;
  private final TypeSerializer<MergerInput> serializer;
  private final List<HeapSizes> sizes;
  private final PriorityQueue<Weighed> onHeap =
      new PriorityQueue<>(Comparator.comparing(Weighed::commit));
  private final PriorityQueue<Run> runs = new PriorityQueue<>(Comparator.comparing(Run::first));

  private record Weighed(Commit commit, long bytes) {}

  /** Commits in the file. Only the place of the first is on the heap. */
  private record Run(Commit first, long position, int size) {}

  /** Takes the sizes of the values by table. */
  CommitQueue(SpillFile file, TypeSerializer<MergerInput> serializer, List<HeapSizes> sizes) {
    this.file = file;
    this.serializer = serializer;
    this.sizes = sizes;
  }

  void add(Commit commit) throws IOException {
    long bytes = bytesOf(commit);
    boolean fits = file.tryReserve(bytes);
    onHeap.add(new Weighed(commit, fits ? bytes : 0));
    if (!fits) {
      spill();
    }
  }

  /**
   * Removes and returns the earliest commit if its moment passes the test, or else returns null.
   */
  @Nullable Commit pollIf(Predicate<MergerInput.Moment> isDue) throws IOException {
    Weighed held = onHeap.peek();
    Run run = runs.peek();
    if (run != null && (held == null || run.first.compareTo(held.commit) < 0)) {
      return isDue.test(run.first.moment()) ? takeFromFile() : null;
    }
    return held != null && isDue.test(held.commit.moment()) ? takeFromHeap() : null;
  }

  private Commit takeFromHeap() {
    Weighed held = onHeap.remove();
    file.unreserve(held.bytes);
    return held.commit;
  }

  private Commit takeFromFile() throws IOException {
    Run run = runs.remove();
    byte[] record = file.read(run.position);
    if (run.size > 1) {
      long next = SpillFile.after(run.position, record);
      runs.add(new Run(decode(file.read(next)).place(), next, run.size - 1));
    }
    file.free();
    return decode(record);
  }

  private void spill() throws IOException {
    int size = onHeap.size();
    runs.add(new Run(onHeap.element().commit.place(), appendNext(), size));
    while (!onHeap.isEmpty()) {
      appendNext();
    }
  }

  private long appendNext() throws IOException {
    return file.append(InstantiationUtil.serializeToByteArray(serializer, takeFromHeap()));
  }

  private Commit decode(byte[] record) throws IOException {
    return (Commit) serializer.deserialize(new DataInputDeserializer(record));
  }

  private long bytesOf(Commit commit) {
    long bytes = OVERHEAD_BYTES + (commit.command() == null ? 0 : commit.command().event().length);
    for (RowChange change : commit.changes()) {
      HeapSizes values = sizes.get(change.table());
      bytes +=
          OVERHEAD_BYTES
              + RowKey.bytesOf(change.key().body())
              + values.applyAsLong(change.before())
              + values.applyAsLong(change.after());
    }
    return bytes;
  }
}
