package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Completion;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Settings;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The commands in a folder from a position on, and the operator that is to run them. */
public record LogReplay(Definition definition, String folder, LogPosition from)
    implements Serializable {
  /** Throws unless the tables and functions are fit to run. */
  public static LogReplay of(
      StreamExecutionEnvironment env,
      StoredOperator stored,
      String folder,
      List<Table<?, ?>> tables,
      List<TransactionFunction<?, ?>> functions)
      throws IOException {
    Settings settings =
        Settings.of(
            new Configuration().set(TspOptions.SCHEDULE, TspOptions.Schedule.SERIAL),
            env.getConfiguration());
    return new LogReplay(
        Completion.of(Definition.checked(stored.name(), tables, functions, settings)),
        Target.absolute(folder).toString(),
        LogPosition.in(stored));
  }
}
