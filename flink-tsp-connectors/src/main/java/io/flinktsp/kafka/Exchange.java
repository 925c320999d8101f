package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.coprocessor.Uninterruptibly;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends requests to one topic, and shows each committed record of another to those that wait for an
 * answer.
 *
 * @param <A> the type of the records that come back
 */
final class Exchange<A> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);
  private static final Duration POLL = Duration.ofSeconds(1);

  private final String requestTopic;
  private final DeserializationSchema<A> schema;
  private final Function<A, @Nullable String> idOf;
  private final Consumer<A> onEarly;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final KafkaProducer<byte[], byte[]> producer;
  private final Map<String, List<Waiter<A, ?>>> waiting = new ConcurrentHashMap<>();
  private final Thread reader = new Thread(this::read, "tsp-client-reader");

  /** Kafka's send blocks while it has no metadata or no room, which must not outlast a timeout. */
  private final ExecutorService sender = Executors.newSingleThreadExecutor(Exchange::senderThread);

  /** Belongs to the reader. */
  private final Parts parts = new Parts();

  private volatile @Nullable RuntimeException ended;

  /**
   * Returns once no answer that comes later can be missed.
   *
   * @param onEarly is shown each record that was written early, after those that wait for it
   */
  Exchange(
      Brokers brokers,
      String requestTopic,
      String answerTopic,
      DeserializationSchema<A> schema,
      Function<A, @Nullable String> idOf,
      Consumer<A> onEarly) {
    this.onEarly = onEarly;
    this.requestTopic = Brokers.requireText(requestTopic, "requestTopic");
    this.schema = schema;
    this.idOf = idOf;
    ClientContext.open(schema::open);
    Properties reading = brokers.properties();
    reading.remove(ConsumerConfig.GROUP_ID_CONFIG);
    reading.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    reading.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
    consumer =
        new KafkaConsumer<>(reading, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    try {
      partitionsOf(requestTopic);
      consumer.assign(partitionsOf(Brokers.requireText(answerTopic, "answerTopic")));
      consumer.endOffsets(consumer.assignment()).forEach(consumer::seek);
      producer = Producers.prompt(brokers.properties());
    } catch (RuntimeException e) {
      consumer.close();
      throw e;
    }
    reader.setDaemon(true);
    reader.start();
  }

  /**
   * Sends a request under its id.
   *
   * @param collectors makes one for each run of the job that answers early, or else one in all. It
   *     is shown the records with that id on one thread, and returns the answer or else null.
   */
  <R> CompletableFuture<R> ask(
      String id, byte[] request, Duration timeout, Supplier<Function<A, @Nullable R>> collectors) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("The timeout is " + timeout + " but must be positive");
    }
    CompletableFuture<R> answer =
        new CompletableFuture<R>()
            .orTimeout(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    Waiter<A, R> waiter = new Waiter<>(answer, collectors, new HashMap<>());
    waiting.merge(
        id,
        List.of(waiter),
        (known, more) -> Stream.concat(known.stream(), more.stream()).toList());
    var unused = answer.whenComplete((result, failure) -> forgetDone(id));
    try {
      sender.execute(() -> send(id, request, answer));
    } catch (RejectedExecutionException closed) {
      answer.completeExceptionally(requireNonNull(ended));
    }
    return answer;
  }

  @Override
  public void close() {
    end(new IllegalStateException("The client is closed"));
    consumer.wakeup();
    producer.close(Duration.ZERO);
    // A future's callback runs on the reader, and may close the client.
    if (!reader.equals(Thread.currentThread())) {
      Uninterruptibly.await(reader::join);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the failure.
  private void send(String id, byte[] request, CompletableFuture<?> answer) {
    try {
      if (!answer.isDone()) {
        producer.send(
            new ProducerRecord<>(requestTopic, id.getBytes(UTF_8), request),
            (sent, failure) -> {
              if (failure != null) {
                answer.completeExceptionally(failure);
              }
            });
      }
    } catch (RuntimeException e) {
      answer.completeExceptionally(e);
    }
  }

  private void read() {
    try (consumer) {
      while (ended == null) {
        consumer.poll(POLL).forEach(this::show);
      }
    } catch (RuntimeException e) {
      end(e);
    }
  }

  private void show(ConsumerRecord<byte[], byte[]> record) {
    String run = EarlySink.runOf(record);
    if (waiting.isEmpty() && run == null) {
      parts.clear();
      return;
    }
    try {
      byte[] value = Parts.isPart(record) ? parts.join(record) : record.value();
      A found = value == null ? null : schema.deserialize(value);
      String id = found == null ? null : idOf.apply(found);
      if (id != null) {
        waiting
            .getOrDefault(id, List.of())
            .forEach(waiter -> waiter.show(run, requireNonNull(found)));
        if (run != null) {
          onEarly.accept(requireNonNull(found));
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "The record at offset {} of {}-{} is no answer that this client can read",
          record.offset(),
          record.topic(),
          record.partition(),
          e);
    }
  }

  private void forgetDone(String id) {
    waiting.computeIfPresent(
        id,
        (same, waiters) -> {
          List<Waiter<A, ?>> rest =
              waiters.stream().filter(waiter -> !waiter.answer.isDone()).toList();
          return rest.isEmpty() ? null : rest;
        });
  }

  private synchronized void end(RuntimeException cause) {
    if (ended == null) {
      ended = cause;
      sender.shutdown();
      waiting
          .values()
          .forEach(
              waiters -> waiters.forEach(waiter -> waiter.answer.completeExceptionally(cause)));
    }
  }

  private List<TopicPartition> partitionsOf(String topic) {
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    if (partitions.isEmpty()) {
      throw new IllegalArgumentException("There is no topic '" + topic + "'");
    }
    return partitions;
  }

  private static Thread senderThread(Runnable task) {
    Thread thread = new Thread(task, "tsp-client-sender");
    thread.setDaemon(true);
    return thread;
  }

  private record Waiter<A, R>(
      CompletableFuture<R> answer,
      Supplier<Function<A, @Nullable R>> collectors,
      Map<@Nullable String, Function<A, @Nullable R>> byRun) {
    void show(@Nullable String run, A record) {
      R result = byRun.computeIfAbsent(run, first -> collectors.get()).apply(record);
      if (result != null) {
        answer.complete(result);
      }
    }
  }
}
