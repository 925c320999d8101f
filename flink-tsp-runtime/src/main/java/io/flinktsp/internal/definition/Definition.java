package io.flinktsp.internal.definition;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.row.Catalog;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.util.InstantiationUtil;

/**
 * One operator's tables, functions and settings. At run time a table or an input goes by its index
 * here, and in stored state by its name. The tables include those of {@link Receipts}.
 */
public record Definition(
    String name,
    List<Table<?, ?>> tables,
    List<TransactionFunction<?, ?>> functions,
    Settings settings)
    implements Serializable {

  /** Makes a definition, or throws with the first misuse found. */
  public static Definition checked(
      String name,
      List<Table<?, ?>> tables,
      List<TransactionFunction<?, ?>> functions,
      Settings settings) {
    if (tables.isEmpty()) {
      throw new IllegalArgumentException("'" + name + "' needs at least one table");
    }
    checkNames(name, "function", functions.stream().map(TransactionFunction::name).toList());
    for (Table<?, ?> table : tables) {
      KeyTypes.check(table);
      Closures.tablesIn(table, "An invariant of table '" + table.name() + "'");
    }
    for (TransactionFunction<?, ?> function : functions) {
      String subject = "Function '" + function.name() + "'";
      for (Table<?, ?> table : Closures.tablesIn(function, subject)) {
        try {
          Catalog.indexIn(tables, table);
        } catch (IllegalArgumentException e) {
          throw new IllegalArgumentException(subject + " cannot run. " + e.getMessage(), e);
        }
      }
    }
    List<Table<?, ?>> all = new ArrayList<>(tables);
    for (TransactionFunction<?, ?> function : functions) {
      if (function.idempotency().isPresent()) {
        all.add(Receipts.tableOf(function));
      }
    }
    checkNames(name, "table", all.stream().map(Table::name).toList());
    return new Definition(name, List.copyOf(all), List.copyOf(functions), settings);
  }

  /** Returns a function's input index, or throws if it is not one of this operator's. */
  public int indexOf(TransactionFunction<?, ?> function) {
    int index = functions.indexOf(function);
    if (index < 0) {
      throw new IllegalArgumentException(
          "Function '%s' is not one of the instances given to '%s', which has %s"
              .formatted(function.name(), name, functions));
    }
    return index;
  }

  /** Returns a copy that shares no user object with this one, for another thread. */
  public Definition copy(ClassLoader classLoader) throws IOException, ClassNotFoundException {
    return InstantiationUtil.clone(this, classLoader);
  }

  public List<String> tableNames() {
    return tables.stream().map(Table::name).toList();
  }

  private static void checkNames(String operator, String kind, List<String> names) {
    if (names.isEmpty()) {
      throw new IllegalArgumentException("'%s' needs at least one %s".formatted(operator, kind));
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw new IllegalArgumentException(
            "'%s' has two %ss named '%s'. Give each its own name.".formatted(operator, kind, name));
      }
    }
  }
}
