package io.flinktsp.internal.flink;

import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * The edge from routers to shards, and from shards to tails and the merger. It is always aligned. A
 * barrier that overtook records here would find the shards at different frontiers, or with rows out
 * on loan.
 */
final class AddressPartitioner<T> extends StreamPartitioner<Addressed<T>> {
  private static final long serialVersionUID = 1L;

  AddressPartitioner() {
    disableUnalignedCheckpoints();
  }

  @Override
  public int selectChannel(SerializationDelegate<StreamRecord<Addressed<T>>> record) {
    return record.getInstance().getValue().subtask();
  }

  @Override
  public StreamPartitioner<Addressed<T>> copy() {
    return new AddressPartitioner<>();
  }

  @Override
  public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
    return SubtaskStateMapper.ROUND_ROBIN;
  }

  @Override
  public boolean isPointwise() {
    return false;
  }

  @Override
  public String toString() {
    return "SHARD";
  }
}
