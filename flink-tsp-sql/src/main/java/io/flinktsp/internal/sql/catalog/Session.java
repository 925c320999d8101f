package io.flinktsp.internal.sql.catalog;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;

/** The settings and the classes with which a user's statement is planned. */
record Session(ReadableConfig config, ClassLoader classLoader) {
  String timeZone() {
    return config.get(TableConfigOptions.LOCAL_TIME_ZONE);
  }

  /**
   * Returns an environment to build in, which has all settings of the job. The planner's own gets
   * those of {@code SET} only after the plan is made.
   */
  StreamExecutionEnvironment environmentLike(StreamExecutionEnvironment planners) {
    return new StreamExecutionEnvironment(settingsWith(planners), classLoader);
  }

  Configuration settingsWith(StreamExecutionEnvironment planners) {
    Map<String, String> all = new HashMap<>(planners.getConfiguration().toMap());
    all.putAll(config.toMap());
    return Configuration.fromMap(all);
  }
}
