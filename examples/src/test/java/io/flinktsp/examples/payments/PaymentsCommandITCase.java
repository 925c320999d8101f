package io.flinktsp.examples.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Reading;
import io.flinktsp.examples.Examples;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaymentsCommandITCase {
  private final StringWriter output = new StringWriter();

  @Test
  void runsLongEnoughForExpiriesAndFeesAndBalancesItsBooks() {
    assertThat(run("--customers 40 --requests 500 --shards 2 --seed 5"))
        .as(output::toString)
        .isZero();

    assertThat(output.toString())
        .contains(" Expiry", " Fee", "Pay, a retry", "2030-03-15", "The books balance.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--banks 0 | --banks must be from 1 to 10000, but is 0",
        "--customers 0 | --customers must be from 1 to 1000000, but is 0",
        "--requests -1 | --requests must be from 0 to 10000000, but is -1",
        "--shards 129 | --shards must be from 1 to 128, but is 129",
        "--seed x | is not a long"
      })
  void refusesABadOption(String options, String message) {
    assertThat(run(options)).isEqualTo(2);
    assertThat(output.toString()).contains(message);
  }

  @ParameterizedTest
  @CsvSource({"101, 101, 5", "100, 99, 5", "100, 100, 6"})
  void failsIfTheBooksDoNotBalance(long balances, long entries, long held) {
    Audit audit = new Audit(110, 10, balances, entries, held, 5);
    List<Reading<Audit>> audits = List.of(Reading.complete(null, 0, audit, 4));

    assertThatThrownBy(() -> PaymentsCommand.report(audits, new PrintWriter(output)))
        .hasMessageContaining("The books do not balance on 1970-01-01");
  }

  private int run(String options) {
    PrintWriter writer = new PrintWriter(output);
    return Examples.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(("payments " + options).split(" "));
  }
}
