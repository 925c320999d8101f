package io.flinktsp.kafka;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.errors.InterruptException;

/** Waits for Kafka's admin client where Flink's interfaces allow no checked interruption. */
final class Admins {
  private Admins() {}

  static <T> T await(Future<T> answer) throws ExecutionException {
    try {
      return answer.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
