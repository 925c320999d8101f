package io.flinktsp.internal.merge;

import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Observers;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.log.BlockWriter;
import io.flinktsp.internal.store.SpillFile;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Takes what all shards of an operator send, for one thread.
 *
 * <p>It has no state. At an aligned barrier every shard has run the same prefix of the order, with
 * all reads in it and all transactions of its last timestamp, so {@link #flush} leaves nothing.
 */
public final class Merger {
  private final ChangeMerger changes;
  private final ReadMerger reads;
  private final @Nullable BlockWriter log;

  /** The serializer is for what spills. The caller closes the file. */
  public Merger(
      Definition definition,
      Serializers serializers,
      SpillFile spill,
      TypeSerializer<MergerInput> serializer,
      Output output) {
    int stream = definition.observers().streamOfLog();
    log =
        definition.observers().log() == null
            ? null
            : new BlockWriter(
                definition, serializers, block -> output.emit(stream, block, Long.MAX_VALUE));
    changes =
        new ChangeMerger(
            definition.observers(),
            serializers.catalog(),
            output,
            log,
            new CommitQueue(spill, serializer, serializers.valueHeapSizes()),
            !new Flows(definition).hasPartitionTimers());
    reads = new ReadMerger(definition, serializers, output);
  }

  /** Returns what tells of a combiner that hangs. */
  public Activity activity() {
    return reads.activity;
  }

  public void accept(MergerInput input) throws Exception {
    if (input instanceof MergerInput.Commit commit) {
      changes.add(commit);
    } else if (input instanceof MergerInput.Progress progress) {
      changes.note(progress);
    } else if (input instanceof MergerInput.Scanned scanned) {
      reads.pass(scanned);
    } else if (input instanceof MergerInput.Share share) {
      reads.add(share);
    } else {
      reads.refuse((MergerInput.Refused) input);
    }
  }

  /** Emits the changes up to a watermark that all shards have sent. */
  public void advance(long watermark) throws IOException {
    changes.emitThrough(watermark);
  }

  /** Emits all changes and commands. Call at a barrier, and at the end of the input. */
  public void flush() throws IOException {
    changes.emitThrough(Long.MAX_VALUE);
    reads.checkNoneIsOpen();
    if (log != null) {
      log.flush();
    }
  }

  /** Takes the merger's records. */
  @FunctionalInterface
  public interface Output {
    /** The streams are numbered as {@link Observers} says. */
    void emit(int stream, Object record, long timestamp);
  }
}
