package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.TRANSFER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.Bank.Transfer;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Outcome.Status;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Schedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replays a history that Jepsen recorded of a real database, and expects the same answers. */
class JepsenBankTest {
  private static final Path HISTORY = Path.of("../../shared/data/jepsen-bank.json");
  private static final List<String> NAMES =
      IntStream.range(0, 10).mapToObj(Integer::toString).toList();

  private static final TransactionFunction<Long, Outcome<Long, List<Long>>> READ =
      TransactionFunction.named("read", Long.class)
          .preProcess((index, keys) -> NAMES.forEach(name -> keys.read(ACCOUNTS, name)))
          .operations(
              Types.LIST(Types.LONG),
              (index, ops) -> ops.all(NAMES.stream().map(n -> ops.read(ACCOUNTS, n)).toList()));

  @ParameterizedTest
  @EnumSource
  void everyAnswerIsReproducedFromShuffledInput(Schedule schedule) throws IOException {
    List<JsonNode> history = completedEntries();
    List<JsonNode> shuffled = new ArrayList<>(history);
    Collections.shuffle(shuffled, new Random(1));
    try (TestDriver driver =
        TestDriver.builder()
            .tables(ACCOUNTS)
            .functions(TRANSFER, READ)
            .set(TspOptions.WORKERS, 4)
            .set(TspOptions.SCHEDULE, schedule)
            .build()) {
      driver.put(ACCOUNTS, "0", 100L);
      shuffled.forEach(entry -> send(driver, entry));
      driver.finish();

      List<Status> statuses = driver.outcomes(TRANSFER).stream().map(Outcome::status).toList();
      assertThat(statuses)
          .isEqualTo(history.stream().filter(e -> !isRead(e)).map(e -> statusOf(e)).toList());
      assertThat(Collections.frequency(statuses, Status.COMMITTED)).isEqualTo(53);
      assertThat(Collections.frequency(statuses, Status.REJECTED)).isEqualTo(99);
      assertThat(driver.outcomes(READ).stream().map(Outcome::result).toList())
          .hasSize(168)
          .isEqualTo(history.stream().filter(e -> isRead(e)).map(e -> balancesOf(e)).toList());
      assertThat(NAMES.stream().map(name -> driver.find(ACCOUNTS, name).orElse(0L)))
          .containsExactly(86L, 3L, 1L, 0L, 2L, 0L, 0L, 3L, 2L, 3L);
    }
  }

  private static List<JsonNode> completedEntries() throws IOException {
    if (!"true".equals(System.getenv("CI"))) {
      assumeTrue(Files.exists(HISTORY), HISTORY + " is missing");
    }
    List<JsonNode> entries = new ArrayList<>();
    new ObjectMapper().readTree(HISTORY.toFile()).forEach(entries::add);
    entries.removeIf(entry -> !List.of("ok", "fail").contains(entry.get("type").asText()));
    return entries;
  }

  private static void send(TestDriver driver, JsonNode entry) {
    long time = entry.get("time").asLong();
    JsonNode value = entry.get("value");
    if (isRead(entry)) {
      driver.send(READ, entry.get("index").asLong(), time);
    } else {
      String from = value.get("from").asText();
      String to = value.get("to").asText();
      driver.send(TRANSFER, new Transfer(from, to, value.get("amount").asLong()), time);
    }
  }

  private static boolean isRead(JsonNode entry) {
    return entry.get("f").asText().equals("read");
  }

  private static Status statusOf(JsonNode entry) {
    return entry.get("type").asText().equals("ok") ? Status.COMMITTED : Status.REJECTED;
  }

  private static List<Long> balancesOf(JsonNode entry) {
    return NAMES.stream().map(name -> entry.get("value").get(name).asLong()).toList();
  }
}
