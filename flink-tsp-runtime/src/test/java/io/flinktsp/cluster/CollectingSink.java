package io.flinktsp.cluster;

import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.cluster.Stage.Received;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Keeps all that it receives in operator state, and shows the same on the stage. */
final class CollectingSink<T> extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<T, Void> {
  private static final long serialVersionUID = 1L;

  private final Stage stage;
  private final String name;
  private final TypeInformation<Tuple3<T, Long, Long>> stateType;
  private transient ListState<Tuple3<T, Long, Long>> state;
  private transient List<Received<T>> received;
  private long watermark = Long.MIN_VALUE;

  CollectingSink(Stage stage, String name, TypeInformation<T> type) {
    this.stage = stage;
    this.name = name;
    stateType = Types.TUPLE(type, Types.LONG, Types.LONG);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>(name, stateType));
    received = Collections.synchronizedList(new ArrayList<>());
    for (Tuple3<T, Long, Long> stored : state.get()) {
      received.add(new Received<>(stored.f0, stored.f1, stored.f2));
    }
    stage.show(name, received);
  }

  @Override
  public void processElement(StreamRecord<T> record) throws Exception {
    stage.pass(Place.SINK);
    state.add(Tuple3.of(record.getValue(), record.getTimestamp(), watermark));
    received.add(new Received<>(record.getValue(), record.getTimestamp(), watermark));
  }

  @Override
  public void processWatermark(Watermark mark) {
    watermark = mark.getTimestamp();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    stage.pass(Place.SNAPSHOT);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    stage.pass(Place.CHECKPOINT_COMPLETE);
  }
}
