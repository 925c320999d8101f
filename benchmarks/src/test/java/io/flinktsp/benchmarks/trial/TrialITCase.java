package io.flinktsp.benchmarks.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinktsp.benchmarks.jobs.RedisServer;
import io.flinktsp.examples.workloads.Cost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(180)
class TrialITCase {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"UNSAFE_MAP, HOT", "HAND_WRITTEN, ROCKSDB", "HAND_BATCHED, HOT"})
  void aBaselineMatchesTheSerialReplay(Contender system, Case ledgerCase) throws Exception {
    assertThat(run(system, ledgerCase, 0, 0).matchesSerial()).isTrue();
  }

  /** With one subtask nothing races, so this checks their arithmetic. */
  @ParameterizedTest
  @EnumSource(names = {"REDIS_LUA", "REDIS_LOCKS", "REDIS_NO_LOCKS"})
  void aRedisBaselineMatchesTheSerialReplayAtParallelismOne(Contender system) throws Exception {
    try (RedisServer redis = RedisServer.start(redisProgram(), folder)) {
      assertThat(run(system, Case.HOT, 0, redis.port()).matchesSerial()).isTrue();
    }
  }

  @Test
  void aFixedRateGivesLatenciesThatIncludeTheWaitForTheWatermark() throws Exception {
    Measurement measurement = run(Contender.TSP, Case.CHEAP, 100_000, 0);

    assertThat(measurement.matchesSerial()).isTrue();
    // Watermarks are 102 ms apart, and no outcome can come before its own.
    Latencies latencies = measurement.latencies();
    assertThat(latencies.total().getTotalCount()).isGreaterThanOrEqualTo(10_240);
    assertThat(latencies.total().getMean() - latencies.beyondWatermark().getMean())
        .isBetween(48e6, 54e6);
  }

  @Test
  void theLibraryChainsWithTheGeneratorAndTheSink() {
    Trial trial =
        new Trial(
            Case.CHEAP, Contender.TSP, 1, Cost.NONE, Duration.ZERO, Duration.ZERO, 0, Map.of());
    Configuration config = Configuration.fromMap(Map.of("parallelism.default", "1"));

    assertThat(TrialRunner.job(trial, Case.CHEAP.requests(Cost.NONE), config, 0).getVertices())
        .filteredOn(vertex -> !vertex.getName().endsWith(": tail"))
        .hasSize(1);
  }

  private Measurement run(Contender system, Case ledgerCase, double rate, int port)
      throws Exception {
    // Few network buffers keep the backlog, which has to drain, short.
    Map<String, String> settings = Map.of("taskmanager.memory.segment-size", "4 kb");
    Trial trial =
        new Trial(
            ledgerCase,
            system,
            1,
            new Cost(1),
            Duration.ZERO,
            Duration.ofMillis(10),
            rate,
            settings);
    return TrialRunner.run(trial, folder, port);
  }

  private static Path redisProgram() {
    Optional<Path> program = RedisServer.find();
    if (program.isEmpty() && !"true".equals(System.getenv("CI"))) {
      System.err.println("Skipped: redis-server is not on the PATH");
      assumeTrue(false, "redis-server is not on the PATH");
    }
    return program.orElseThrow(() -> new AssertionError("CI needs redis-server on the PATH"));
  }
}
