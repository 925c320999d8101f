package io.flinktsp.examples.local;

import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sets up embedded Flink for an example. */
public final class LocalFlink {
  private LocalFlink() {}

  /**
   * Returns an environment that binds to loopback and reuses objects, unless the settings say
   * otherwise. Later ones win.
   */
  public static StreamExecutionEnvironment environment(
      Map<String, String> own, Map<String, String> users) {
    Configuration config = new Configuration();
    for (String key :
        List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
      config.setString(key, "127.0.0.1");
    }
    config.setString("pipeline.object-reuse", "true");
    own.forEach(config::setString);
    users.forEach(config::setString);
    return StreamExecutionEnvironment.getExecutionEnvironment(config);
  }
}
