package io.flinktsp.internal.definition;

import io.flinktsp.api.ExpiryAction;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.store.HiddenTables;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Completes what a user has declared with all that it implies. */
public final class Completion {
  private Completion() {}

  /**
   * Adds the functions that the given ones lead to, and the hidden tables and functions of all.
   * Those that are there keep their indexes. Throws with the first misuse found.
   */
  public static Definition of(Definition given) {
    List<TransactionFunction<?, ?>> functions = new ArrayList<>(given.functions());
    List<Table<?, ?>> tables = new ArrayList<>(given.tables());
    given.tables().forEach(table -> addForTable(table, functions, tables));
    // The list grows as it is read.
    for (int index = 0; index < functions.size(); index++) {
      TransactionFunction<?, ?> function = functions.get(index);
      addWhatFollows(function, functions, tables);
      if (index >= given.functions().size() && function.idempotency().isPresent()) {
        tables.add(Receipts.tableOf(function));
      }
    }
    Partitionings partitionings = new Partitionings(functions, given.tables());
    for (TransactionFunction<?, ?> function : functions) {
      addWindowsAndPartitions(function, partitionings.typeOf(function), tables);
      if (function.batching().isPresent() || isScheduled(function, functions)) {
        partitionings.checkFollowUp(function);
      }
    }
    tables.addAll(timerTablesOf(functions, given.tables()));
    checkNames(given.name(), functions, tables);
    return new Definition(
        given.name(),
        List.copyOf(tables),
        List.copyOf(functions),
        given.settings(),
        given.observers());
  }

  private static void addForTable(
      Table<?, ?> table, List<TransactionFunction<?, ?>> functions, List<Table<?, ?>> tables) {
    tables.addAll(HiddenTables.derivedFrom(table));
    TransactionFunction<?, ?> action =
        table.expiryAction().map(ExpiryAction::function).orElse(null);
    if (action != null) {
      functions.add(ExpiryEvent.function(table, action));
      if (!functions.contains(action)) {
        functions.add(action);
      }
    }
  }

  private static void addWhatFollows(
      TransactionFunction<?, ?> function,
      List<TransactionFunction<?, ?>> functions,
      List<Table<?, ?>> tables) {
    List<TransactionFunction<?, ?>> next = new ArrayList<>(function.links().next());
    if (function.batching().isPresent()) {
      Batches batches = new Batches(function);
      next.addAll(batches.functions());
      tables.addAll(batches.tables());
    }
    next.stream().filter(found -> !functions.contains(found)).forEach(functions::add);
  }

  private static void addWindowsAndPartitions(
      TransactionFunction<?, ?> function,
      @Nullable TypeInformation<?> partitions,
      List<Table<?, ?>> tables) {
    for (SlidingWindow<?> window : function.links().windows()) {
      tables.add(WindowRow.table(window.name() + WindowRow.STAGED, partitions, window));
      tables.add(WindowRow.table(window.name() + WindowRow.SHOWN, partitions, window));
    }
    if (partitions != null && !function.links().interior()) {
      tables.add(HiddenTables.partitions(function.name(), partitions));
    }
  }

  private static void checkNames(
      String operator, List<TransactionFunction<?, ?>> functions, List<Table<?, ?>> tables) {
    List<String> windows =
        functions.stream()
            .flatMap(function -> function.links().windows().stream())
            .map(SlidingWindow::name)
            .toList();
    if (!windows.isEmpty()) {
      Definition.checkNames(operator, "window", windows);
    }
    Definition.checkNames(
        operator, "function", functions.stream().map(TransactionFunction::name).toList());
    Definition.checkNames(operator, "table", tables.stream().map(Table::name).toList());
  }

  private static List<Table<?, ?>> timerTablesOf(
      List<TransactionFunction<?, ?>> functions, List<Table<?, ?>> tables) {
    List<Table<?, ?>> found = new ArrayList<>();
    boolean anyShared = false;
    for (TransactionFunction<?, ?> function : functions) {
      if (isScheduled(function, functions)) {
        found.add(HiddenTables.timers(function));
        found.add(HiddenTables.timerNames(function));
        anyShared |= function.links().partitioning() == null;
      }
    }
    if (anyShared || tables.stream().anyMatch(table -> table.expiryAction().isPresent())) {
      found.add(HiddenTables.TIMER_COUNTERS);
    }
    return found;
  }

  static boolean isScheduled(
      TransactionFunction<?, ?> function, List<TransactionFunction<?, ?>> functions) {
    return function.links().ownDelay() != null
        || functions.stream()
            .flatMap(other -> other.links().scheduled().stream())
            .anyMatch(followUp -> followUp.function().equals(function));
  }
}
