package io.flinktsp.kafka;

import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.types.Either;
import org.apache.flink.util.UserCodeClassLoader;

/**
 * A topic in log order. Flink's own source cannot serve, since it saves nothing beside a
 * partition's offset.
 */
record LogSource<T>(KafkaLog log, Decoder<T> decoder)
    implements Source<Either<DeadLetter, Tuple2<T, Long>>, LogPosition, LogEnumerator.State> {
  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public LogReader<T> createReader(SourceReaderContext context) throws Exception {
    decoder.open(
        new DeserializationSchema.InitializationContext() {
          @Override
          public MetricGroup getMetricGroup() {
            return context.metricGroup().addGroup("deserializer");
          }

          @Override
          public UserCodeClassLoader getUserCodeClassLoader() {
            return context.getUserCodeClassLoader();
          }
        });
    return new LogReader<>(log, decoder);
  }

  @Override
  public LogEnumerator createEnumerator(SplitEnumeratorContext<LogPosition> context) {
    return restoreEnumerator(context, LogEnumerator.State.FIRST);
  }

  @Override
  public LogEnumerator restoreEnumerator(
      SplitEnumeratorContext<LogPosition> context, LogEnumerator.State state) {
    return new LogEnumerator(log, context, state);
  }

  @Override
  public SimpleVersionedSerializer<LogPosition> getSplitSerializer() {
    return new LogPosition.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<LogEnumerator.State> getEnumeratorCheckpointSerializer() {
    return new LogEnumerator.Serializer();
  }
}
