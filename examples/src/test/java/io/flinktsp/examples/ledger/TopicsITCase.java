package io.flinktsp.examples.ledger;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.examples.ledger.SerialLedger.Transfer;
import io.flinktsp.kafka.Broker;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ledger from topic to topic, on a real broker. */
class TopicsITCase {
  private static final ObjectMapper JSON = new ObjectMapper();

  @AutoClose private static final Broker BROKER = new Broker();

  @TempDir Path folder;

  @Test
  void shuffledRecordsGiveTheSerialResultAndInvalidOnesAreDeadLetters() throws Exception {
    createTopics("all");
    List<Transfer> transfers = transfers();
    List<ProducerRecord<String, String>> records = new ArrayList<>();
    for (Transfer t : transfers) {
      String json =
          JSON.writeValueAsString(
              Map.of(
                  "id",
                  t.id(),
                  "time",
                  t.time(),
                  "payer",
                  t.from(),
                  "to",
                  t.to(),
                  "asset",
                  t.asset(),
                  "amount",
                  t.amount()));
      records.add(new ProducerRecord<>("all-in", t.id(), json));
    }
    String negative = "{\"id\":\"minus\",\"time\":1,\"to\":\"a\",\"amount\":-5}";
    records.add(0, new ProducerRecord<>("all-in", 2, null, "{\"time\":"));
    records.add(1, new ProducerRecord<>("all-in", 2, null, null));
    records.add(2, new ProducerRecord<>("all-in", 2, null, negative));
    BROKER.send(records);

    LedgerRun run =
        run(
            "all",
            "--columns=from=payer",
            "--time-unit=s",
            "--parallelism=2",
            "--shards=2",
            "--balance-topic=all-balances");

    assertThat(run.exitCode()).as(run.err()).isZero();
    SerialLedger serial = new SerialLedger(transfers, /* overdraft= */ false);
    assertThat(serial.statuses).containsValues("committed", "rejected");
    Stream.of("all-in:2:0", "all-in:2:1", "minus")
        .forEach(id -> serial.statuses.put(id, "invalid"));
    Map<String, JsonNode> outcomes =
        BROKER.settled("all-out").stream()
            .collect(toMap(ConsumerRecord::key, r -> parse(r.value())));
    assertThat(
            outcomes.values().stream()
                .collect(toMap(o -> o.get("id").asText(), o -> o.get("status").asText())))
        .isEqualTo(serial.statuses);
    assertThat(outcomes.get("minus").get("reason").asText())
        .isEqualTo("all-in, partition 2, offset 2: amount '-5' is negative");
    assertThat(BROKER.settled("all-dead"))
        .extracting(ConsumerRecord::value)
        .containsExactly("{\"time\":", null, negative);
    Map<String, String> balances = new HashMap<>();
    for (ConsumerRecord<String, String> record : BROKER.settled("all-balances")) {
      JsonNode key = parse(record.key());
      balances.put(
          key.get("account").asText() + "/" + key.get("asset").asText(),
          parse(record.value()).get("balance").textValue());
    }
    assertThat(balances).isEqualTo(serial.balances);

    run("all").assertOneLineError(1, "all-out is already in use");
  }

  @Test
  void unfitTopicsAndArgumentsAreOneLine() throws Exception {
    createTopics("unfit");
    BROKER.createTopic("unfit-plain", 1);
    Path config = Files.writeString(folder.resolve("kafka"), "isolation.level=read_uncommitted");

    run("missing").assertOneLineError(1, "missing-in does not exist");
    run("unfit", "--balance-topic=unfit-plain").assertOneLineError(1, "cleanup.policy");
    run("unfit", "--balance-topic=unfit-in").assertOneLineError(1, "must all differ");
    run("unfit", "--kafka-config=" + config).assertOneLineError(1, "isolation.level");
    run("unfit", "--input=a.csv").assertOneLineError(2, "--input is for files");
    run("unfit", "--idleness=5").assertOneLineError(2, "not a duration");
    LedgerRun.of(folder.resolve("out"), "--bounded").assertOneLineError(2, "--kafka");
  }

  private LedgerRun run(String name, String... more) throws IOException {
    Stream<String> arguments =
        Stream.of(
            "--kafka=" + BROKER.address(),
            "--input-topic=" + name + "-in",
            "--outcome-topic=" + name + "-out",
            "--dead-letter-topic=" + name + "-dead",
            "--bounded");
    return LedgerRun.of(
        Files.createTempDirectory(folder, "out"),
        Stream.concat(arguments, Stream.of(more)).toArray());
  }

  private static void createTopics(String name) throws Exception {
    BROKER.createTopic(name + "-in", 3);
    BROKER.createTopic(name + "-out", 2);
    BROKER.createTopic(name + "-dead", 1);
    BROKER.createCompactedTopic(name + "-balances", 2);
  }

  private static List<Transfer> transfers() {
    Random random = new Random(5);
    List<String> accounts = List.of("", "ann", "bob", "cy", "dee");
    List<Transfer> transfers = new ArrayList<>();
    for (int time = 0; time < 2000; time++) {
      transfers.add(
          new Transfer(
              "t" + time,
              60L * time,
              accounts.get(random.nextInt(5)),
              accounts.get(1 + random.nextInt(4)),
              random.nextBoolean() ? "EUR" : "USD",
              BigDecimal.valueOf(random.nextInt(10_000), 2)));
    }
    Collections.shuffle(transfers, random);
    return transfers;
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new AssertionError(json, e);
    }
  }
}
