package io.flinktsp.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchmarksITCase {
  private final StringWriter output = new StringWriter();

  @Test
  void measuresInAFreshJvmAndWritesJsonAndAChart(@TempDir Path folder) throws Exception {
    Path json = folder.resolve("new folder/ledger.json");

    int status =
        run(
            "ledger",
            "--quick",
            "--seconds=0.1",
            "--system=tsp",
            "--json=" + json,
            "--charts=" + folder);

    assertThat(status).as(output::toString).isZero();
    JsonNode rows = new ObjectMapper().readTree(json.toFile());
    assertThat(rows).hasSize(1);
    assertThat(rows.get(0).get("case").asText()).isEqualTo("cheap");
    assertThat(rows.get(0).get("system").asText()).isEqualTo("tsp");
    assertThat(rows.get(0).get("matchesSerial").booleanValue()).isTrue();
    assertThat(rows.get(0).get("eventsPerSecond").longValue()).isPositive();
    assertThat(rows.get(0).get("liveHeapBytes").longValue()).isPositive();
    assertThat(folder.resolve("ledger-cheap.png")).isNotEmptyFile();
  }

  @Test
  void aRunThatFailsFailsTheCommand() {
    assertThat(run("ledger", "--quick", "--system=noop", "--jvm-arg=-XX:NoSuchFlag")).isEqualTo(1);
    assertThat(output.toString()).contains("noop failed on cheap: its JVM exited with status 1");
  }

  @Test
  void aBacklogIsHeldAndThenDrainsToTheSerialResult() {
    assertThat(run("backfill", "--events=20000")).as(output::toString).isZero();
    assertThat(output.toString()).containsPattern("20,000 .* equal");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ledger --case warm | is none of [cheap, hot, wide, rocksdb, costly, typed,",
        "ledger --json --quick | Expected parameter for option",
        "ledger --jvm-arg | --jvm-arg needs a value",
        "ledger --jvm-arg=-Dx=y --repeats 0 | --repeats must be at least 1",
        "ledger --repeats 0 | --repeats must be at least 1, but is 0",
        "ledger --seconds NaN | --seconds must be from 0.01 to 3600, but is NaN",
        "backfill --events 0 | --events must be from 1 to 1000000000, but is 0",
        "latency --rate 5 | --rate must be from 1000"
      })
  void refusesBadOptionsBeforeItMeasures(String arguments, String message) {
    assertThat(run(arguments.split(" "))).isEqualTo(2);
    assertThat(output.toString()).contains(message);
  }

  private int run(String... arguments) {
    PrintWriter writer = new PrintWriter(output);
    return Benchmarks.commandLine().setOut(writer).setErr(writer).execute(arguments);
  }
}
