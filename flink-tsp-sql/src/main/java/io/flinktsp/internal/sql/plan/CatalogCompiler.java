package io.flinktsp.internal.sql.plan;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.sql.run.StateTable;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.util.TemporaryClassLoaderContext;

/** Compiles the tables of a catalog, and its transactions as they are asked for. */
public final class CatalogCompiler {
  private final Map<String, ResolvedCatalogTable> definitions;
  private final ClassLoader classLoader;
  private final ExpressionCompiler expressions;
  private final SortedMap<String, StateTable> tables = new TreeMap<>();
  private final Map<String, SqlTransaction> transactions = new HashMap<>();

  /**
   * Throws if a table has a mistake.
   *
   * @param functions by their names in lower case
   */
  public CatalogCompiler(
      Map<String, ResolvedCatalogTable> definitions,
      Map<String, CatalogFunction> functions,
      String timeZone,
      ClassLoader classLoader) {
    this.definitions = definitions;
    this.classLoader = classLoader;
    try (TemporaryClassLoaderContext unused = TemporaryClassLoaderContext.of(classLoader)) {
      expressions = new ExpressionCompiler(timeZone, functions, classLoader);
      for (var definition : definitions.entrySet()) {
        if (!definition.getValue().getOptions().containsKey(TableOptions.TRANSACTION)) {
          tables.put(
              definition.getKey(),
              TableCompiler.compile(definition.getKey(), definition.getValue(), expressions));
        }
      }
    }
  }

  /** Returns the tables by their names, in order. */
  public SortedMap<String, StateTable> tables() {
    return tables;
  }

  public StateTable table(String name) {
    return requireNonNull(tables.get(name));
  }

  public TableOptions optionsOf(String name) {
    return new TableOptions(name, requireNonNull(definitions.get(name)).getOptions());
  }

  /** Throws if the transaction has a mistake. */
  public SqlTransaction transaction(String name) {
    try (TemporaryClassLoaderContext unused = TemporaryClassLoaderContext.of(classLoader)) {
      return transactions.computeIfAbsent(
          name,
          same ->
              new SqlTransaction(name, requireNonNull(definitions.get(name)), tables, expressions));
    }
  }
}
