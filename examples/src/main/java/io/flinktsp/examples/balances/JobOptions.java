package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.FlinkSettings;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Option;

/** The arguments that both commands pass to Flink. Picocli sets the field. */
final class JobOptions {
  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A Flink setting.")
  Map<String, String> settings = new LinkedHashMap<>();

  /** Returns an environment that runs a job once, from start to end. */
  StreamExecutionEnvironment environment() {
    StreamExecutionEnvironment env =
        FlinkSettings.environment(
            Configuration.fromMap(settings).set(RestartStrategyOptions.RESTART_STRATEGY, "none"));
    env.getCheckpointConfig().disableCheckpointing();
    return env;
  }
}
