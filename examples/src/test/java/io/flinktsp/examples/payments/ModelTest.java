package io.flinktsp.examples.payments;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TestDriver;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The service on the test driver gives each outcome and row that the {@link Model} gives. */
class ModelTest {
  @ParameterizedTest(name = "seed {0}, a watermark every {1} requests, a restore every {2}")
  @CsvSource({
    "1, 1, 9999",
    "1, 9999, 9999",
    "2, 7, 301",
    "3, 50, 175",
    "4, 400, 333",
    "5, 9999, 900"
  })
  void matchesTheModel(long seed, int perWatermark, int perRestore) {
    List<Request> requests = Trial.requests(seed);
    List<String> lines = new ArrayList<>();
    try (TestDriver driver = Drivers.builder().reads(Trial.ROWS).build()) {
      for (int sent = 1; sent <= requests.size(); sent++) {
        Request request = requests.get(sent - 1);
        Drivers.send(driver, request);
        if (sent % perWatermark == 0) {
          driver.watermark(request.time() - 1);
        }
        if (sent % perRestore == 0) {
          driver.restore();
        }
      }
      driver.finish();
      Drivers.outcomes(driver).forEach(outcome -> lines.add(Trial.line(outcome)));
      driver.readings(Trial.ROWS).stream()
          .filter(Trial::isRowOrFailure)
          .forEach(reading -> lines.add(Trial.rowOrReason(reading)));
    }
    Trial.assertSameLines(lines, Model.run(requests));
  }

  @Test
  void theRequestsReachTheRareCases() {
    List<String> lines =
        LongStream.rangeClosed(1, 5)
            .boxed()
            .flatMap(seed -> Model.run(Trial.requests(seed)).stream())
            .toList();

    assertThat(
            Stream.of(
                "SignUp.*VALUE_TAKEN",
                "ChangeEmail.*VALUE_TAKEN",
                "Close.*: ok",
                "Close.*a hold is open",
                "Pay.*again ok",
                "Pay.*again insufficient funds",
                "Pay.*CONFLICT",
                "Pay.*over the daily limit",
                "PlaceHold.*again ok",
                "Capture.*: ok",
                "Capture.*no such account",
                "VoidHold.*: ok",
                "Expiry.*: ok",
                "Fee.*month=3.*ok 300",
                "Fee.*: ok 0",
                "PastBalance.*FAILED",
                "PastBalance.*not open then"))
        .allMatch(rare -> lines.stream().anyMatch(Pattern.compile(rare).asPredicate()));
  }
}
