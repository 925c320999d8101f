package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.jspecify.annotations.Nullable;

/** Numbers a command log's blocks, and writes them to {@link LogFiles} exactly once. */
public final class LogSink {
  private LogSink() {}

  public static DataStreamSink<?> attach(String operator, DataStream<byte[]> blocks, String folder)
      throws IOException {
    FileSink<byte[]> files =
        FileSink.<byte[]>forBulkFormat(Target.absolute(folder), Writer::new)
            .withBucketAssigner(new BasePathBucketAssigner<>())
            .withOutputFileConfig(new OutputFileConfig("commands", LogFiles.SUFFIX))
            .build();
    return blocks
        .map(new Framer(), PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .name(operator + ": number commands")
        .uid(LogPosition.uid(operator))
        .setParallelism(1)
        .sinkTo(files)
        .name(operator + ": log commands")
        .uid(LogPosition.uid(operator) + "/files")
        .setParallelism(1);
  }

  private static final class Framer implements MapFunction<byte[], byte[]>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private LogPosition position = LogPosition.START;
    private transient @Nullable ListState<byte[]> state;

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state = LogPosition.stateIn(context.getOperatorStateStore());
      position = LogPosition.restoredFrom(state);
    }

    @Override
    public byte[] map(byte[] block) {
      LogPosition before = position;
      position = before.after(block);
      return LogFiles.frame(before, block, position);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      requireNonNull(state).update(List.of(position.toBytes()));
    }
  }

  private static final class Writer implements BulkWriter<byte[]> {
    private final FSDataOutputStream file;

    Writer(FSDataOutputStream file) throws IOException {
      this.file = file;
      file.write(LogFiles.head());
    }

    @Override
    public void addElement(byte[] frame) throws IOException {
      file.write(frame);
    }

    @Override
    public void flush() throws IOException {
      file.flush();
    }

    @Override
    public void finish() throws IOException {
      file.write(LogFiles.END);
    }
  }
}
