package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Change;
import io.flinktsp.api.Reading;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.merge.Merger;
import io.flinktsp.internal.store.SpillFile;
import java.util.ArrayList;
import java.util.List;

/** Drives a merger as {@code MergerOperator} does. */
final class MergerTask implements Task {
  final Gate gate;

  private final Attempt attempt;
  private final SpillFile spill;
  private final Merger merger;
  private final List<Emitted> emitted = new ArrayList<>();
  private long watermark = Long.MIN_VALUE;

  MergerTask(Attempt attempt) {
    this.attempt = attempt;
    gate = new Gate(attempt.dice);
    spill = attempt.spillFile();
    merger =
        new Merger(
            attempt.wiring.definition,
            attempt.wiring.serializers,
            spill,
            attempt.wiring.mergerEdge,
            this::emit);
  }

  @Override
  public boolean canAct() {
    return gate.isReadable();
  }

  @Override
  public void act() throws Exception {
    Item item = gate.read();
    if (item instanceof Item.Data data) {
      int before = emitted.size();
      merger.accept(Wire.read(attempt.wiring.mergerEdge, data.bytes()));
      if (attempt.shards.size() > 1
          && emitted.size() > before
          && emitted.get(before).record instanceof Change) {
        attempt.note(Situation.CHANGES_MERGED_AHEAD_OF_THE_WATERMARK);
      }
    } else if (item instanceof Item.Watermark next) {
      merger.advance(next.timestamp());
      watermark = next.timestamp();
    } else if (item instanceof Item.Barrier barrier) {
      merger.flush();
      assertThat(spill.isEmpty()).as("whether the merger holds nothing at a barrier").isTrue();
      attempt.coordinator.checkpoint(barrier).acknowledgeMerger(emitted);
    }
  }

  @Override
  public String toString() {
    return "merger: " + gate;
  }

  private void emit(int stream, Object record, long timestamp) {
    if (!(record instanceof Reading<?> reading && reading.kind() == Reading.Kind.FAILED)) {
      assertThat(timestamp).as("the timestamp of %s", record).isGreaterThan(watermark);
    }
    emitted.add(new Emitted(stream, record));
  }

  record Emitted(int stream, Object record) {}
}
