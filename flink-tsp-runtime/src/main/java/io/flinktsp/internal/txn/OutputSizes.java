package io.flinktsp.internal.txn;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.store.HeapSizes;
import io.flinktsp.internal.store.RowChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reckons what a transaction's output takes on the heap beside its event, where that is not always
 * little.
 */
final class OutputSizes {
  private final List<HeapSizes> events;
  private final List<HeapSizes> rows;

  // By function: the sizes of its results or else of its post-processed records, or null if those
  // are fixed.
  private final @Nullable HeapSizes[] records;
  private final boolean[] postProcessed;

  OutputSizes(Definition definition, Serializers serializers) {
    events = serializers.eventHeapSizes();
    rows = serializers.valueHeapSizes();
    records = new HeapSizes[events.size()];
    postProcessed = new boolean[events.size()];
    for (int index = 0; index < records.length; index++) {
      TransactionFunction<?, ?> function = definition.functions().get(index);
      postProcessed[index] = !function.postProcesses().isEmpty();
      HeapSizes sizes =
          serializers.heapSizes(
              postProcessed[index] ? function.outputType() : function.resultType());
      records[index] = sizes.isFixed() ? null : sizes;
    }
  }

  long ofRecord(int function, Object record) {
    HeapSizes sizes = records[function];
    return sizes == null
        ? 0
        : sizes.applyAsLong(
            postProcessed[function] ? record : ((Outcome<?, ?>) record).first().result());
  }

  long ofRow(int table, @Nullable Object value) {
    return rows.get(table).applyAsLong(value);
  }

  long of(Effects effects) {
    long bytes = 0;
    for (Effects.Output output : effects.outputs()) {
      bytes += ofRecord(output.function(), output.record());
    }
    for (int step = 0; step < effects.runs().size(); step++) {
      Effects.Run run = effects.runs().get(step);
      bytes += step == 0 ? 0 : events.get(run.function()).applyAsLong(run.event());
      for (RowChange change : run.changes()) {
        bytes += ofRow(change.table(), change.before()) + ofRow(change.table(), change.after());
      }
    }
    for (TimerChange change : effects.timers()) {
      if (change instanceof TimerChange.Schedule timer) {
        bytes += timer.bytes();
      } else if (change instanceof TimerChange.MoveDeadline move && move.to() != null) {
        bytes += move.to().bytes();
      }
    }
    return bytes;
  }
}
