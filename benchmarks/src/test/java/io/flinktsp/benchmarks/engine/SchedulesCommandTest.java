package io.flinktsp.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.benchmarks.Benchmarks;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulesCommandTest {
  private final StringWriter output = new StringWriter();

  @Test
  void everyCaseMatchesItsSerialReplay(@TempDir Path folder) throws Exception {
    Path json = folder.resolve("schedules.json");

    int status =
        run(
            "schedules",
            "--cost=0",
            "--warm-up=0",
            "--repeats=1",
            "--system=adaptive",
            "--system=depth-first/chain/lazy",
            "--json=" + json);

    assertThat(status).as(output::toString).isZero();
    JsonNode rows = new ObjectMapper().readTree(json.toFile());
    assertThat(rows.findValuesAsText("case"))
        .hasSize(2 * Scenario.values().length)
        .contains("toll-two-groups");
    assertThat(rows.findValuesAsText("matchesSerial")).containsOnly("true");
    assertThat(rows.findValues("eventsPerSecond")).allMatch(rate -> rate.doubleValue() > 0);
  }

  @Test
  void oneAccountLeavesWholeTransactionsNoParallelismAndOperationsTwo() {
    assertThat(run("schedules", "--bounds", "--case=one-account")).isZero();
    assertThat(output.toString()).containsPattern("one-account( +1.0){3}( +2.0){3}");
  }

  @Test
  void anUnknownSystemIsRefusedWithTheChoices() {
    assertThat(run("schedules", "--system=fast")).isEqualTo(2);
    assertThat(output.toString()).contains("'fast' is none of [adaptive, serial, breadth-first/");
  }

  private int run(String... arguments) {
    PrintWriter writer = new PrintWriter(output);
    return Benchmarks.commandLine().setOut(writer).setErr(writer).execute(arguments);
  }
}
