package io.flinktsp.benchmarks.windows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.benchmarks.Benchmarks;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowsCommandITCase {
  private final StringWriter output = new StringWriter();

  @Test
  void everyPipelineMatchesItsReferenceOnEachSystem(@TempDir Path folder) throws Exception {
    Path json = folder.resolve("new folder/windows.json");

    assertThat(run("windows", "--quick", "--window=5000", "--json=" + json))
        .as(output::toString)
        .isZero();
    JsonNode rows = new ObjectMapper().readTree(json.toFile());
    assertThat(rows.findValuesAsText("case").stream().distinct()).hasSize(10).contains("top-k");
    assertThat(rows.findValuesAsText("system"))
        .hasSize(30)
        .containsOnly("tsp", "flink", "flink-combined");
    assertThat(rows.findValues("matchesSerial")).allMatch(JsonNode::booleanValue);
    assertThat(rows.findValues("eventsPerSecond")).allMatch(rate -> rate.longValue() > 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "windows --case warm | warm",
        "windows --seconds NaN | --seconds must be from 0 to 3600, but is NaN",
        "sort --pairs 0 | --pairs from 1 to"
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
