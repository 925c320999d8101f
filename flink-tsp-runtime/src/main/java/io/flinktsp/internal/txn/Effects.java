package io.flinktsp.internal.txn;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.store.RowChange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that ran in one place of the order. It is the place's output in its wave, unless a single
 * record is all that there is.
 */
public final class Effects {
  /** A record for the outcomes of a function. */
  public record Output(int function, Outcome.Status status, Object record) {}

  /** One transaction. The first is that of the place's own event, and the rest were triggered. */
  public record Run(int function, Object event, Outcome.Status status, List<RowChange> changes) {}

  private final List<Output> outputs = new ArrayList<>(4);
  private final List<Run> runs = new ArrayList<>(1);
  private final List<TimerChange> timers = new ArrayList<>(0);

  /** What has yet to run in the place. */
  final Agenda triggered = new Agenda();

  void add(Run run, @Nullable Sequels sequels) {
    runs.add(run);
    if (sequels != null) {
      triggered.takeAll(sequels.triggered);
      timers.addAll(sequels.timers);
    }
  }

  public List<Output> outputs() {
    return outputs;
  }

  public List<Run> runs() {
    return runs;
  }

  public List<TimerChange> timers() {
    return timers;
  }
}
