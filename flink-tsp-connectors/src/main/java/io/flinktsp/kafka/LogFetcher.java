package io.flinktsp.kafka;

import io.flinktsp.internal.coprocessor.Uninterruptibly;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Polls some partitions on a thread of its own, at most two batches ahead of the task. It fails
 * rather than skip a record.
 */
final class LogFetcher implements AutoCloseable {
  private static final Duration POLL = Duration.ofSeconds(10);

  private final BlockingQueue<ConsumerRecords<byte[], byte[]>> batches =
      new ArrayBlockingQueue<>(2);
  private final Thread thread;
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private volatile @Nullable Throwable failure;

  LogFetcher(KafkaLog log, List<LogPosition> positions) {
    thread = new Thread(() -> run(log, positions), "tsp-log-fetcher");
    thread.setDaemon(true);
    thread.start();
  }

  /** Returns the next batch, or null if none has come. */
  @Nullable ConsumerRecords<byte[], byte[]> poll() throws IOException {
    if (failure != null) {
      throw new IOException("A topic cannot be read on in log order", failure);
    }
    return batches.poll();
  }

  /** Returns what completes once {@link #poll} has something to say. */
  synchronized CompletableFuture<Void> available() {
    if (available.isDone() && batches.isEmpty() && failure == null) {
      available = new CompletableFuture<>();
    }
    return available;
  }

  @Override
  public void close() {
    thread.interrupt();
    Uninterruptibly.await(thread::join);
  }

  private void run(KafkaLog log, List<LogPosition> positions) {
    Properties properties = new Properties();
    properties.putAll(log.properties());
    properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    try (var consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          positions.stream()
              .map(position -> new TopicPartition(log.name(), position.partition()))
              .toList());
      for (LogPosition position : positions) {
        TopicPartition partition = new TopicPartition(log.name(), position.partition());
        if (position.offset() == LogPosition.START) {
          consumer.seekToBeginning(List.of(partition));
        } else {
          consumer.seek(partition, position.offset());
        }
      }
      while (true) {
        ConsumerRecords<byte[], byte[]> batch = consumer.poll(POLL);
        if (!batch.isEmpty()) {
          batches.put(batch);
          signal();
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      failure = e;
      signal();
    }
  }

  private synchronized void signal() {
    available.complete(null);
  }
}
