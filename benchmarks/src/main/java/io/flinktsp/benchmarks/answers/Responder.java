package io.flinktsp.benchmarks.answers;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The systems that answer. */
public enum Responder {
  /** A plain consumer that answers at once, and counts nothing: the limit. */
  KAFKA_ECHO,

  /** Log order and early answers. */
  TSP,

  /** Arrival order, and answers with the next checkpoint. */
  TSP_CHECKPOINT,

  /** A stored procedure with a synchronous commit. */
  POSTGRES;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
