package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Outcome.Status;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;

/** Each event is a size. One just beyond a limit fails, and one at the limit then commits. */
class LimitsTest {
  private static final Table<String, byte[]> BLOBS = Table.of("blobs", String.class, byte[].class);
  private static final Table<Tuple1<String>, Long> WRAPPED =
      Table.of("wrapped", Types.<Tuple1<String>>TUPLE(Types.STRING), Types.LONG);

  /** An array is written with its length. */
  private static final int LARGEST_BLOB = 1024 - Integer.BYTES;

  private final TestDriver.Builder builder =
      TestDriver.builder()
          .tables(BLOBS, WRAPPED)
          .set(TspOptions.MAX_KEYS, 50)
          .set(TspOptions.MAX_ROW_SIZE, new MemorySize(1024));

  @Test
  void keysAreCountedWithoutRepeatsOrTheId() {
    var function =
        TransactionFunction.named("keys", Integer.class)
            .preProcess(
                (count, keys) -> {
                  for (int key = 0; key < count; key++) {
                    keys.read(BLOBS, "k" + key).write(BLOBS, "k" + key);
                  }
                })
            .idempotent(String::valueOf, count -> "", Duration.ofDays(1))
            .procedure((count, tx) -> {});

    assertThat(failureBeyond(50, function)).contains("tsp.limits.keys", "50");
  }

  @Test
  void aKeyHasALongestLength() {
    var function =
        TransactionFunction.named("key", Integer.class)
            .preProcess((length, keys) -> keys.read(BLOBS, "k".repeat(length)))
            .procedure((length, tx) -> {});

    assertThat(failureBeyond(65_536, function)).contains("'blobs'", "65537", "65536");
  }

  /** A char takes one byte, and the end of the text another. */
  @Test
  void anEncodedKeyHasALongestLengthInBytes() {
    var function =
        TransactionFunction.named("key", Integer.class)
            .preProcess((bytes, keys) -> keys.read(WRAPPED, Tuple1.of("k".repeat(bytes - 1))))
            .procedure((bytes, tx) -> {});

    assertThat(failureBeyond(256 * 1024, function)).contains("'wrapped'", "262145", "262144");
  }

  @Test
  void anIdHasTheLimitOfAStringKey() {
    var function =
        TransactionFunction.named("id", Integer.class)
            .preProcess((length, keys) -> {})
            .idempotent(length -> "i".repeat(length), length -> "", Duration.ofDays(1))
            .procedure((length, tx) -> {});

    assertThat(failureBeyond(65_536, function)).contains("'id.ids'", "65537", "65536");
  }

  @Test
  void aRowThatIsTooLargeFailsItsWholeTransaction() {
    var function =
        TransactionFunction.named("row", Integer.class)
            .preProcess((size, keys) -> keys.write(BLOBS, "small").write(BLOBS, "large"))
            .procedure(
                (size, tx) -> {
                  if (tx.find(BLOBS, "small").isPresent()) {
                    tx.abort("the failed transaction left a row");
                  }
                  tx.put(BLOBS, "small", new byte[1]);
                  tx.put(BLOBS, "large", new byte[size]);
                });

    assertThat(failureBeyond(LARGEST_BLOB, function)).contains("tsp.limits.row-size", "'blobs'");
  }

  @Test
  void aResultTooLargeToKeepForRetriesFailsBeforeTheCommit() {
    var function =
        TransactionFunction.named("result", Integer.class)
            .preProcess((size, keys) -> keys.write(BLOBS, "a"))
            .idempotent(String::valueOf, size -> "", Duration.ofDays(1))
            .procedure(
                Types.STRING,
                (size, tx) -> {
                  tx.put(BLOBS, "a", new byte[1]);
                  return "r".repeat(size);
                });
    try (TestDriver driver = builder.functions(function).build()) {
      driver.send(function, 2000, 1);
      driver.finish();

      assertThat(driver.outcomes(function).get(0).reason()).contains("tsp.limits.row-size");
      assertThat(driver.find(BLOBS, "a")).isEmpty();
    }
  }

  private String failureBeyond(
      int limit, TransactionFunction<Integer, Outcome<Integer, Void>> function) {
    try (TestDriver driver = builder.functions(function).build()) {
      driver.send(function, limit + 1, 1);
      driver.send(function, limit, 2);
      driver.restore();
      driver.finish();
      List<Outcome<Integer, Void>> outcomes = driver.outcomes(function);
      assertThat(outcomes)
          .extracting(Outcome::status)
          .containsExactly(Status.FAILED, Status.COMMITTED);
      return outcomes.get(0).reason();
    }
  }
}
