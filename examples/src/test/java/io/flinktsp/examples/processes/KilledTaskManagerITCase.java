package io.flinktsp.examples.processes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two shards in two JVMs give the serial result, although one of the JVMs is killed midway. */
@Tag("long")
class KilledTaskManagerITCase {
  private static final int KILLED_BY_SIGKILL = 128 + 9;
  private static final int TRANSFERS = 12_000;
  private static final int TRANSFERS_PER_SECOND = 1000;
  private static final int ACCOUNTS = 50;
  private static final ObjectMapper JSON = new ObjectMapper();

  private static ProcessCluster cluster;

  @TempDir Path folder;

  @BeforeAll
  static void startCluster(@TempDir Path home) throws IOException {
    cluster = new ProcessCluster(home);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Test
  void theLedgerWritesExactlyTheSerialResult() throws Exception {
    List<Transfer> transfers = randomTransfers();
    Path input = folder.resolve("transfers.csv");
    Files.write(
        input,
        Stream.concat(Stream.of("id,time,from,to,amount"), transfers.stream().map(Transfer::csv))
            .toList());
    Path output = folder.resolve("output");

    String job =
        cluster.submit(
            JobFiles.EXAMPLES_JAR,
            "ledger",
            "--input=" + input,
            "--output=" + output,
            "--shards=2",
            "--parallelism=2",
            "--rate=" + TRANSFERS_PER_SECOND);
    finishDespiteAKill(job, output.resolve("outcomes"), TRANSFERS);

    List<String> statuses = new ArrayList<>();
    Map<String, Long> balances = new HashMap<>();
    for (Transfer t : transfers.stream().sorted(Transfer.SERIAL_ORDER).toList()) {
      boolean covered = t.from().isEmpty() || balances.getOrDefault(t.from(), 0L) >= t.amount();
      statuses.add(t.id() + (covered ? " committed" : " rejected"));
      if (covered) {
        balances.merge(t.from(), -t.amount(), Long::sum);
        balances.merge(t.to(), t.amount(), Long::sum);
      }
    }
    balances.remove("");
    assertThat(statuses).anyMatch(status -> status.endsWith("rejected"));
    assertSameLines(fields(output.resolve("outcomes"), "id", "status"), statuses);
    assertSameLines(
        fields(output.resolve("balances"), "account", "balance"),
        balances.entrySet().stream().map(row -> row.getKey() + " " + row.getValue()).toList());
  }

  @Test
  void anEnumARecordOrAByteArrayIsOneRowInEveryJvm() throws Exception {
    Path output = folder.resolve("output");

    String job =
        cluster.submit(
            "-Dstate.backend.type=rocksdb",
            "-Dexecution.checkpointing.dir=" + folder.resolve("checkpoints").toUri(),
            "--class",
            CountingJob.class.getName(),
            JobFiles.jarWith(folder, CountingJob.class),
            output.toUri());
    finishDespiteAKill(job, output, CountingJob.EVENTS);

    assertSameLines(
        JobFiles.committedLines(output),
        IntStream.range(0, CountingJob.EVENTS)
            .mapToObj(
                n ->
                    "%d %d %d %d"
                        .formatted(
                            n,
                            n / CountingJob.MONTHS,
                            n / CountingJob.SHIFTS,
                            n / CountingJob.BLOBS))
            .toList());
  }

  /** Only a completed checkpoint commits output, so there is one to restore. */
  private static void finishDespiteAKill(String job, Path output, int lines) throws Exception {
    cluster.await(
        job, "some of the output", () -> JobFiles.committedLines(output).size() > lines / 10);
    List<String> before = cluster.shardLocations(job);
    assertThat(before).hasSize(2).doesNotHaveDuplicates();
    assertThat(cluster.checkpoints(job, "restored")).isZero();

    assertThat(cluster.killAndReplaceTaskManager()).isEqualTo(KILLED_BY_SIGKILL);
    assertThat(JobFiles.committedLines(output).size()).as("lines at the kill").isLessThan(lines);

    cluster.awaitSuccess(job);
    assertThat(cluster.checkpoints(job, "restored")).isPositive();
    assertThat(cluster.shardLocations(job))
        .doesNotHaveDuplicates()
        .anyMatch(at -> !before.contains(at));
  }

  /** Times are a little out of order, so that each checkpoint has unreleased transfers. */
  private static List<Transfer> randomTransfers() {
    Random random = new Random(4);
    return IntStream.range(0, TRANSFERS)
        .mapToObj(
            id ->
                new Transfer(
                    id,
                    id / 2 + random.nextInt(100),
                    random.nextInt(50) == 0 ? "" : "account" + random.nextInt(ACCOUNTS),
                    "account" + random.nextInt(ACCOUNTS),
                    1 + random.nextInt(100)))
        .toList();
  }

  /** The examples' jar has the library, as a user's would. */
  private static List<String> fields(Path output, String first, String second) throws IOException {
    List<String> pairs = new ArrayList<>();
    for (String line : JobFiles.committedLines(output)) {
      JsonNode json = JSON.readTree(line);
      pairs.add(json.get(first).asText() + " " + json.get(second).asText());
    }
    return pairs;
  }

  private static void assertSameLines(List<String> actual, List<String> expected) {
    assertThat(actual.stream().sorted().toList()).isEqualTo(expected.stream().sorted().toList());
  }

  private record Transfer(int id, long time, String from, String to, long amount) {
    static final Comparator<Transfer> SERIAL_ORDER =
        Comparator.comparingLong(Transfer::time).thenComparingInt(Transfer::id);

    String csv() {
      return "%d,%d,%s,%s,%d".formatted(id, time, from, to, amount);
    }
  }
}
