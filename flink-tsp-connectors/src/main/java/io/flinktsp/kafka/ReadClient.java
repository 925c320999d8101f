package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinktsp.api.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.jspecify.annotations.Nullable;

/**
 * Requests a {@link io.flinktsp.api.ConsistentRead} of a running job through Kafka, from any Java
 * program. Thread-safe.
 *
 * <p>A request is a new id in UTF-8. The job reads those as the read's requests, and writes its
 * readings to the other topic.
 *
 * @param <R> the type that the read maps rows to
 */
public final class ReadClient<R> implements AutoCloseable {
  private final Exchange<Reading<R>> exchange;

  private ReadClient(Exchange<Reading<R>> exchange) {
    this.exchange = exchange;
  }

  /**
   * Connects to the brokers.
   *
   * @throws IllegalArgumentException if a topic is missing
   */
  public static <R> ReadClient<R> connect(
      Brokers brokers,
      String requestTopic,
      String readingTopic,
      DeserializationSchema<Reading<R>> readings) {
    return new ReadClient<>(
        new Exchange<>(
            brokers, requestTopic, readingTopic, readings, Reading::request, early -> {}));
  }

  /**
   * Sends a request, and returns the future of its whole answer: a scan's rows, and last the record
   * that ends it. A failed answer is that record alone. A read changes nothing, so after a timeout
   * just ask again.
   */
  public CompletableFuture<List<Reading<R>>> read(Duration timeout) {
    String id = UUID.randomUUID().toString();
    return exchange.ask(id, id.getBytes(UTF_8), timeout, () -> new Answer<R>()::add);
  }

  /** Fails the futures that are still open. */
  @Override
  public void close() {
    exchange.close();
  }

  /** The end may overtake rows that went to other partitions. */
  private static final class Answer<R> {
    private final List<Reading<R>> rows = new ArrayList<>();
    private @Nullable Reading<R> end;

    @Nullable List<Reading<R>> add(Reading<R> reading) {
      if (reading.kind() == Reading.Kind.FAILED) {
        return List.of(reading);
      }
      if (reading.kind() == Reading.Kind.ROW) {
        rows.add(reading);
      } else {
        end = reading;
      }
      // A fold that has counted any row has a value.
      if (end == null || (end.value() == null && rows.size() < end.rows())) {
        return null;
      }
      return Stream.concat(rows.stream(), Stream.of(end)).toList();
    }
  }
}
