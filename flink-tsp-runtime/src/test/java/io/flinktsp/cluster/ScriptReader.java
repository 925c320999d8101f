package io.flinktsp.cluster;

import io.flinktsp.cluster.ScriptSource.Lane;
import io.flinktsp.oracle.Cue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;

/**
 * Walks the whole script, sending every watermark and the events of its own lanes. After a restore
 * it starts at the top again and leaves out the events already sent. So each event follows the same
 * watermarks in every run, and whether it is late does not depend on failures or parallelism.
 */
final class ScriptReader<T> implements SourceReader<T, Lane> {
  private final Stage stage;
  private final int input;
  private final Class<T> eventClass;
  private final CompletableFuture<Void> dealt = new CompletableFuture<>();

  /** For each own lane, the index from which its events are still to be sent. */
  private final Map<Integer, Integer> starts = new HashMap<>();

  private int index;

  ScriptReader(Stage stage, int input, Class<T> eventClass) {
    this.stage = stage;
    this.input = input;
    this.eventClass = eventClass;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) {
    if (!dealt.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    Cue cue = stage.cue(index);
    if (cue == null) {
      starts.keySet().forEach(lane -> stage.positions().put(input + "/" + lane, index));
      return stage.endsAt(index) ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }
    if (cue instanceof Cue.Watermark watermark) {
      output.emitWatermark(new Watermark(watermark.timestamp()));
    } else if (cue instanceof Cue.Send send
        && send.input() == input
        && index >= starts.getOrDefault(index % ScriptSource.LANES, Integer.MAX_VALUE)) {
      stage.pass(Stage.Place.SOURCE);
      output.collect(eventClass.cast(send.event()), send.timestamp());
    }
    index++;
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return dealt.isDone() ? stage.whenAvailable(index) : dealt;
  }

  @Override
  public List<Lane> snapshotState(long checkpointId) {
    return starts.entrySet().stream()
        .map(start -> new Lane(start.getKey(), Math.max(index, start.getValue())))
        .toList();
  }

  @Override
  public void addSplits(List<Lane> lanes) {
    for (Lane lane : lanes) {
      starts.put(lane.number(), lane.next());
      noteUnreleased(lane);
    }
  }

  @Override
  public void notifyNoMoreSplits() {
    dealt.complete(null);
  }

  @Override
  public void start() {}

  @Override
  public void close() {
    starts.keySet().forEach(lane -> stage.positions().remove(input + "/" + lane));
  }

  private void noteUnreleased(Lane lane) {
    long watermark = Long.MIN_VALUE;
    for (int at = lane.next() - 1; at >= 0; at--) {
      if (stage.cue(at) instanceof Cue.Watermark sent) {
        watermark = Math.max(watermark, sent.timestamp());
      }
    }
    for (int at = lane.number(); at < lane.next(); at += ScriptSource.LANES) {
      if (stage.cue(at) instanceof Cue.Send send
          && send.input() == input
          && send.timestamp() > watermark) {
        stage.noteRestoredUnreleased();
      }
    }
  }
}
