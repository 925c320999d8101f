package io.flinktsp.examples.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.examples.Examples;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkloadCommandITCase {
  private final StringWriter output = new StringWriter();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "streaming-ledger --skew 0.99 --punctuation-interval 500",
        "grep-and-sum --style operations --length 3 --reads 2 --abort-ratio 0.1",
        "online-bidding --partitions 4 -Dpipeline.object-reuse=false",
        "toll-processing --style operations -Dstate.backend.type=rocksdb"
      })
  void runsAsAJobAndMatchesTheSerialReplay(String arguments) {
    assertThat(run(arguments + " --events 20000")).as(output::toString).isZero();
    assertThat(output.toString()).contains("20,000 events", "The outcomes match.");
  }

  @Test
  void refusesAKnobOutOfRange() {
    assertThat(run("online-bidding --abort-ratio 2")).isEqualTo(2);
    assertThat(output.toString()).contains("The abort ratio must be from 0 to 1, but is 2.0");
  }

  private int run(String arguments) {
    PrintWriter writer = new PrintWriter(output);
    return Examples.commandLine().setOut(writer).setErr(writer).execute(arguments.split(" "));
  }
}
