package io.flinktsp;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.BuilderCall;
import io.flinktsp.internal.definition.Completion;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.definition.StoredTypes;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/** What the two builders have collected so far. Immutable. */
record Draft(
    String name,
    List<Table<?, ?>> tables,
    List<TransactionFunction<?, ?>> functions,
    List<Table<?, ?>> watched,
    List<ConsistentRead<?>> reads,
    @Nullable LogScope log,
    Configuration options,
    BuilderCall call) {
  static Draft named(String name) {
    if (requireNonNull(name, "name").isBlank()) {
      throw new IllegalArgumentException("The name of an operator must not be blank");
    }
    return new Draft(
        name,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        null,
        new Configuration(),
        BuilderCall.first());
  }

  Draft withTables(List<Table<?, ?>> more) {
    return new Draft(
        name,
        concat(tables, more),
        functions,
        watched,
        reads,
        log,
        options,
        then("tables", more, Table::name));
  }

  Draft withFunctions(String method, List<TransactionFunction<?, ?>> more) {
    return new Draft(
        name,
        tables,
        concat(functions, more),
        watched,
        reads,
        log,
        options,
        then(method, more, TransactionFunction::name));
  }

  Draft withWatched(List<Table<?, ?>> more) {
    return new Draft(
        name,
        tables,
        functions,
        concat(watched, more),
        reads,
        log,
        options,
        then("changes", more, Table::name));
  }

  Draft withReads(String method, List<ConsistentRead<?>> more) {
    return new Draft(
        name,
        tables,
        functions,
        watched,
        concat(reads, more).stream().distinct().toList(),
        log,
        options,
        then(method, more, ConsistentRead::name));
  }

  Draft withLog(LogScope scope) {
    return new Draft(
        name,
        tables,
        functions,
        watched,
        reads,
        requireNonNull(scope, "scope"),
        options,
        then("logCommands", List.of(scope), LogScope::name));
  }

  <T> Draft withOption(ConfigOption<T> option, T value) {
    if (!option.key().startsWith("tsp.")) {
      throw new IllegalArgumentException(
          option.key() + " is not one of TspOptions. Set it in Flink's configuration.");
    }
    return new Draft(
        name,
        tables,
        functions,
        watched,
        reads,
        log,
        new Configuration(options).set(option, requireNonNull(value)),
        call.then("set", List.of(option.key(), value.toString())));
  }

  Definition check(ReadableConfig job, List<ConsistentRead<?>> requested) {
    // This comes first, since a dropped call may be the cause of a refusal below.
    call.warnOfDropped("'" + name + "'");
    Definition definition =
        Completion.of(
            Definition.checked(name, tables, functions, Settings.of(options, job))
                .observedBy(watched, reads, requested, log));
    definition.warnOfUnknownFailEvents();
    new StoredTypes(name, job)
        .addAll(tables, definition)
        .report(definition.settings().refuseKryo());
    return definition;
  }

  private <T> BuilderCall then(String method, List<T> arguments, Function<T, String> nameOf) {
    return call.then(method, arguments.stream().map(nameOf).toList());
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
