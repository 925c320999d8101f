package io.flinktsp.internal.flink;

import io.flinktsp.internal.bundle.ShardInput;
import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * The edge from the routers to the shard. It is always aligned: a bundle that a barrier overtook
 * would be restored apart from the watermarks that it was sent between.
 */
final class ShardPartitioner extends StreamPartitioner<ShardInput> {
  private static final long serialVersionUID = 1L;

  ShardPartitioner() {
    disableUnalignedCheckpoints();
  }

  @Override
  public int selectChannel(SerializationDelegate<StreamRecord<ShardInput>> record) {
    return 0;
  }

  @Override
  public StreamPartitioner<ShardInput> copy() {
    return new ShardPartitioner();
  }

  @Override
  public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
    return SubtaskStateMapper.UNSUPPORTED;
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
