package io.flinktsp.examples.ledger;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.examples.Examples;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One run of the ledger's command line, and what it left. */
record LedgerRun(int exitCode, String out, String err, Path output) {
  static LedgerRun of(Path output, Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        Examples.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(
                Stream.concat(Stream.of("ledger", "--output", output), Stream.of(arguments))
                    .map(String::valueOf)
                    .toArray(String[]::new));
    return new LedgerRun(exitCode, out.toString(), err.toString(), output);
  }

  /** Returns each id's status, and fails if an id has two. */
  Map<String, String> statuses() throws IOException {
    return lines("outcomes").stream()
        .collect(toMap(line -> line.get("id").textValue(), line -> line.get("status").textValue()));
  }

  /** Returns the balances by "account/asset", and fails if one is there twice. */
  Map<String, String> balances() throws IOException {
    return lines("balances").stream()
        .collect(
            toMap(
                line -> line.get("account").textValue() + "/" + line.get("asset").textValue(),
                line -> line.get("balance").textValue()));
  }

  List<JsonNode> lines(String folder) throws IOException {
    assertThat(exitCode).as(err).isZero();
    ObjectMapper json = new ObjectMapper();
    List<JsonNode> lines = new ArrayList<>();
    try (Stream<Path> files = Files.list(output.resolve(folder))) {
      for (Path file : files.toList()) {
        assertThat(file).hasExtension("jsonl");
        for (String line : Files.readAllLines(file)) {
          lines.add(json.readTree(line));
        }
      }
    }
    return lines;
  }

  void assertMatches(SerialLedger expected) throws IOException {
    assertThat(statuses()).isEqualTo(expected.statuses);
    assertThat(balances()).isEqualTo(expected.balances);
  }

  void assertOneLineError(int expectedExitCode, String cause) {
    assertThat(exitCode).isEqualTo(expectedExitCode);
    assertThat(err).startsWith("error: ").contains(cause).hasLineCount(1);
    assertThat(out).isEmpty();
  }
}
