package io.flinktsp.examples.tpcc;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.examples.Examples;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TpccCommandITCase {
  private final StringWriter output = new StringWriter();

  @ParameterizedTest
  @ValueSource(strings = {"--warehouses 1", "--warehouses 3 --shards 2 --seed 5"})
  void loadsRunsAndPrintsTwelveConditions(String options) {
    assertThat(run(options + " --shrink 100 --transactions 1500")).as(output::toString).isZero();

    assertThat(output.toString().lines().filter(line -> line.contains(" holds "))).hasSize(12);
    assertThat(output.toString())
        .contains(
            "new-order, rolled back",
            "payment",
            "order-status",
            "delivery",
            "stock-level",
            "The tables are consistent.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--warehouses 0 | The number of warehouses must be from 1 to 10000, but is 0",
        "--shards 0 | The number of shards must be from 1 to 1024, but is 0",
        "--shrink 101 | The factor to shrink by must be from 1 to 100, but is 101",
        "--transactions -1 | The number of transactions must be from 0 to 2147483647, but is -1"
      })
  void refusesAnOptionOutOfRange(String options, String message) {
    assertThat(run(options)).isEqualTo(2);
    assertThat(output.toString()).contains(message);
  }

  private int run(String options) {
    PrintWriter writer = new PrintWriter(output);
    return Examples.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(("tpcc " + options).split(" "));
  }
}
