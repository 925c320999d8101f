package io.flinktsp.kafka;

import io.flinktsp.internal.coprocessor.Uninterruptibly;
import io.flinktsp.internal.flink.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends ticks to a topic's partitions, until the brokers have stamped one in each with a time
 * after the latest that was asked for. One round is under way at a time, so under load a tick
 * serves many events.
 */
final class TopicTicker implements Log.Ticker {
  private static final Logger LOG = LoggerFactory.getLogger(TopicTicker.class);
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_PAUSE_MILLIS = 100;

  private final KafkaLog log;
  private final boolean keepsTime;
  private final KafkaProducer<byte[], byte[]> producer;
  private final Thread thread = new Thread(this::run, "tsp-ticker");

  private volatile long wanted = Long.MIN_VALUE;
  private volatile @Nullable Throwable failure;

  /** The latest time that was stamped on one of our ticks, by partition. Belongs to the thread. */
  private final Map<Integer, Long> stamped = new HashMap<>();

  TopicTicker(KafkaLog log, boolean keepsTime) {
    this.log = log;
    this.keepsTime = keepsTime;
    producer = Producers.prompt(log.properties());
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void pass(long timestamp) {
    if (timestamp > wanted) {
      wanted = timestamp;
      LockSupport.unpark(thread);
    }
  }

  @Override
  public void check() {
    if (failure != null) {
      throw new IllegalStateException(
          "Ticks cannot be written to topic '"
              + log.name()
              + "', so its events would wait for ever",
          failure);
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    producer.close(Duration.ZERO);
    Uninterruptibly.await(thread::join);
  }

  private void run() {
    long passed = Long.MIN_VALUE;
    long idleTickDue = System.nanoTime();
    try {
      while (!thread.isInterrupted()) {
        long target = wanted;
        long untilDue = keepsTime ? idleTickDue - System.nanoTime() : Long.MAX_VALUE;
        if (untilDue <= 0) {
          idleTickDue = System.nanoTime() + IDLE_NANOS;
          passed = tickUpTo(Long.MAX_VALUE);
        } else if (target != Long.MIN_VALUE && passed <= target) {
          passed = tickUpTo(target);
          // A broker's clock is behind, or still in the same millisecond.
          Thread.sleep(
              passed > target
                  ? 0
                  : passed < target - LONGEST_PAUSE_MILLIS
                      ? LONGEST_PAUSE_MILLIS
                      : target - passed);
        } else {
          LockSupport.parkNanos(untilDue);
        }
      }
    } catch (InterruptedException | InterruptException closed) {
      // Nobody waits for a tick any more.
    } catch (ExecutionException | RuntimeException e) {
      failure = e;
    }
  }

  /**
   * Ticks in each partition that is not past the target, and returns the time that all have
   * reached.
   */
  private long tickUpTo(long target) throws InterruptedException, ExecutionException {
    try {
      List<Future<RecordMetadata>> sent = new ArrayList<>();
      for (int partition = producer.partitionsFor(log.name()).size() - 1;
          partition >= 0;
          partition--) {
        if (stamped.computeIfAbsent(partition, first -> Long.MIN_VALUE) <= target) {
          sent.add(producer.send(log.tick(partition)));
        }
      }
      for (Future<RecordMetadata> each : sent) {
        RecordMetadata tick = each.get();
        stamped.merge(tick.partition(), tick.timestamp(), Math::max);
      }
    } catch (ExecutionException | RetriableException e) {
      if (!(e instanceof RetriableException || e.getCause() instanceof RetriableException)) {
        throw e;
      }
      LOG.warn("A tick did not reach topic '{}'. Events wait until one does.", log.name(), e);
    }
    return stamped.values().stream().min(Long::compare).orElse(Long.MIN_VALUE);
  }
}
