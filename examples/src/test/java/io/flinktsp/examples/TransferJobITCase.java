package io.flinktsp.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransferJobITCase {
  @Test
  void commitsTheFirstTransferAndRejectsTheSecond() throws Exception {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      TransferJob.main(new String[0]);
    } finally {
      System.setOut(console);
    }

    assertThat(printed.toString(UTF_8).lines())
        .satisfiesExactlyInAnyOrder(
            line -> assertThat(line).contains("COMMITTED", "to=bob"),
            line -> assertThat(line).contains("REJECTED", "to=cy", "insufficient funds"));
  }

  @Test
  void fitsIn25Lines() throws IOException {
    List<String> lines =
        Files.readAllLines(Path.of("src/main/java/io/flinktsp/examples/TransferJob.java")).stream()
            .dropWhile(line -> line.isEmpty() || line.matches("(package|import) .*"))
            .toList();

    assertThat(lines).hasSizeLessThanOrEqualTo(25).allMatch(line -> line.length() <= 100);
  }
}
