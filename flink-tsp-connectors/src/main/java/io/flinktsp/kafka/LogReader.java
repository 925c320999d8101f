package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.types.Either;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Reads some partitions in log order. It emits each event with its partition, and with the highest
 * append time of that partition so far as its timestamp. The watermark is just below the least of
 * those times, so nothing is late.
 */
final class LogReader<T> implements SourceReader<Either<DeadLetter, Tuple2<T, Long>>, LogPosition> {
  private final KafkaLog log;
  private final Decoder<T> decoder;
  private final Map<Integer, LogPosition> positions = new TreeMap<>();
  private final CompletableFuture<Void> hasAllPartitions = new CompletableFuture<>();

  /** Null until all partitions have come, and for ever if there are none. */
  private @Nullable LogFetcher fetcher;

  private long watermark = Long.MIN_VALUE;

  LogReader(KafkaLog log, Decoder<T> decoder) {
    this.log = log;
    this.decoder = decoder;
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<LogPosition> more) {
    more.forEach(position -> positions.put(position.partition(), position));
  }

  @Override
  public void notifyNoMoreSplits() {
    if (fetcher == null && !positions.isEmpty()) {
      fetcher = new LogFetcher(log, List.copyOf(positions.values()));
    }
    hasAllPartitions.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Either<DeadLetter, Tuple2<T, Long>>> out)
      throws IOException {
    if (!hasAllPartitions.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    ConsumerRecords<byte[], byte[]> batch = fetcher == null ? null : fetcher.poll();
    if (batch != null) {
      batch.forEach(record -> emit(record, out));
    }
    long time =
        positions.values().stream().mapToLong(LogPosition::time).min().orElse(Long.MAX_VALUE);
    if (time > watermark + 1) {
      watermark = time - 1;
      out.emitWatermark(new Watermark(watermark));
    }
    return batch == null ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    if (fetcher != null) {
      return fetcher.available();
    }
    // A reader with no partition has only one watermark to send, which holds nobody up.
    return watermark == Long.MIN_VALUE ? hasAllPartitions : new CompletableFuture<>();
  }

  @Override
  public List<LogPosition> snapshotState(long checkpointId) {
    return List.copyOf(positions.values());
  }

  @Override
  public void close() {
    if (fetcher != null) {
      fetcher.close();
    }
  }

  private void emit(
      ConsumerRecord<byte[], byte[]> record,
      ReaderOutput<Either<DeadLetter, Tuple2<T, Long>>> out) {
    // A record from before the topic had append times has a producer's, which must not move time.
    if (record.timestampType() != TimestampType.LOG_APPEND_TIME) {
      throw log.refusal(
          "the record at offset %d of partition %d has no append time. Use a topic that had those from its start."
              .formatted(record.offset(), record.partition()));
    }
    LogPosition position =
        requireNonNull(positions.get(record.partition()))
            .after(record.offset(), record.timestamp());
    for (Either<DeadLetter, Tuple2<T, Long>> decoded : decoder.decode(record)) {
      out.collect(
          decoded.isLeft()
              ? decoded
              : Either.Right(Tuple2.of(decoded.right().f0, (long) record.partition())),
          position.time());
    }
    positions.put(record.partition(), position);
  }
}
