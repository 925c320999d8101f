package io.flinktsp.cluster;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.InstantiationUtil;

/** Plays one input of a stage's script. Its events are dealt into lanes, which can be rescaled. */
final class ScriptSource<T> implements Source<T, ScriptSource.Lane, List<ScriptSource.Lane>> {
  private static final long serialVersionUID = 1L;

  static final int LANES = 12;

  private final Stage stage;
  private final int input;
  private final Class<T> eventClass;

  /** The cues whose index modulo LANES is this number, from index {@code next} on. */
  record Lane(int number, int next) implements SourceSplit, Serializable {
    @Override
    public String splitId() {
      return Integer.toString(number);
    }
  }

  ScriptSource(Stage stage, int input, Class<T> eventClass) {
    this.stage = stage;
    this.input = input;
    this.eventClass = eventClass;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<T, Lane> createReader(SourceReaderContext context) {
    return new ScriptReader<>(stage, input, eventClass);
  }

  @Override
  public SplitEnumerator<Lane, List<Lane>> createEnumerator(SplitEnumeratorContext<Lane> context) {
    return new Dealer(context, IntStream.range(0, LANES).mapToObj(n -> new Lane(n, 0)).toList());
  }

  @Override
  public SplitEnumerator<Lane, List<Lane>> restoreEnumerator(
      SplitEnumeratorContext<Lane> context, List<Lane> undealt) {
    return new Dealer(context, undealt);
  }

  @Override
  public SimpleVersionedSerializer<Lane> getSplitSerializer() {
    return new JavaSerializer<>();
  }

  @Override
  public SimpleVersionedSerializer<List<Lane>> getEnumeratorCheckpointSerializer() {
    return new JavaSerializer<>();
  }

  /** Gives each reader all its lanes at once, as its watermarks must cover them from the start. */
  private static final class Dealer implements SplitEnumerator<Lane, List<Lane>> {
    private final SplitEnumeratorContext<Lane> context;
    private final List<Lane> undealt;

    Dealer(SplitEnumeratorContext<Lane> context, List<Lane> undealt) {
      this.context = context;
      this.undealt = new ArrayList<>(undealt);
    }

    @Override
    public void addReader(int subtask) {
      List<Lane> own =
          undealt.stream()
              .filter(l -> l.number() % context.currentParallelism() == subtask)
              .toList();
      undealt.removeAll(own);
      own.forEach(lane -> context.assignSplits(new SplitsAssignment<>(lane, subtask)));
      context.signalNoMoreSplits(subtask);
    }

    @Override
    public void addSplitsBack(List<Lane> lanes, int subtask) {
      undealt.addAll(lanes);
    }

    @Override
    public List<Lane> snapshotState(long checkpointId) {
      return List.copyOf(undealt);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, String host) {}

    @Override
    public void close() {}
  }

  private static final class JavaSerializer<V> implements SimpleVersionedSerializer<V> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(V value) throws IOException {
      return InstantiationUtil.serializeObject(value);
    }

    @Override
    public V deserialize(int version, byte[] bytes) throws IOException {
      try {
        return InstantiationUtil.deserializeObject(bytes, getClass().getClassLoader());
      } catch (ClassNotFoundException e) {
        throw new IOException(e);
      }
    }
  }
}
