package io.flinktsp.production;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("long")
class SmallHeapITCase {
  @ParameterizedTest(name = "{0} on {1} shards")
  @CsvSource({"ROWS, 2", "PARTITIONS, 2", "CHANGES, 2", "TIMERS, 1"})
  void valuesOfHalfAMegabytePassThroughAHeapThatCannotHoldThemAll(
      String load, String shards, @TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    Process job =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                LargeValuesJob.class.getName(),
                load,
                shards)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(job.waitFor(3, TimeUnit.MINUTES)).as("whether the job ended").isTrue();
      assertThat(job.exitValue()).as("the exit code after %s", Files.readString(log)).isZero();
    } finally {
      job.destroyForcibly();
    }
  }
}
