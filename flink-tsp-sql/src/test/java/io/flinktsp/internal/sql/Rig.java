package io.flinktsp.internal.sql;

import io.flinktsp.TestDriver;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.sql.plan.CatalogCompiler;
import io.flinktsp.internal.sql.plan.SqlTransaction;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.run.StateTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

/** Compiles SQL as the catalog does, and runs it on the test driver. */
public final class Rig {
  private final TableEnvironment tables =
      TableEnvironment.create(EnvironmentSettings.inStreamingMode());
  private final Map<String, ResolvedCatalogTable> definitions = new TreeMap<>();
  private final CatalogCompiler compiler;

  /** Takes what follows each {@code CREATE TABLE}. */
  public Rig(Map<String, CatalogFunction> functions, String... definitions) {
    Stream.of(definitions).forEach(this::define);
    compiler =
        new CatalogCompiler(
            this.definitions, functions, "Europe/Berlin", getClass().getClassLoader());
  }

  public Rig(String... definitions) {
    this(Map.of(), definitions);
  }

  public static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** Adds a transaction. Its options, if any, each begin with a comma. */
  public SqlTransaction compile(String parameters, String body, String options) {
    String name = "t" + definitions.size();
    define(
        "%s (%s) WITH ('transaction' = %s %s)".formatted(name, parameters, quoted(body), options));
    return compiler.transaction(name);
  }

  public SqlTransaction compile(String parameters, String body) {
    return compile(parameters, body, "");
  }

  public StateTable table(String name) {
    return compiler.table(name);
  }

  public Run start(TestDriver.Builder builder, SqlTransaction... transactions) {
    return new Run(builder, transactions);
  }

  public Run start(SqlTransaction... transactions) {
    return start(TestDriver.builder().set(TspOptions.WORKERS, 1), transactions);
  }

  /** Runs a body once, on empty tables. */
  public String once(String parameters, String body, Object... arguments) {
    SqlTransaction transaction = compile(parameters, body);
    try (Run run = start(transaction)) {
      return run.call(transaction, arguments);
    }
  }

  /** Returns the results of a commit, and otherwise the status and the reason. */
  public static String describe(Outcome<SqlRow, SqlRow> outcome) {
    if (outcome.status() == Outcome.Status.DUPLICATE) {
      return "DUPLICATE " + describe(outcome.first());
    }
    return outcome.isCommitted()
        ? Objects.toString(outcome.result(), "COMMITTED")
        : outcome.status() + " " + outcome.reason();
  }

  private void define(String definition) {
    tables.executeSql("CREATE TABLE " + definition);
    String name = definition.split("\\W", 2)[0];
    try {
      definitions.put(
          name,
          (ResolvedCatalogTable)
              tables
                  .getCatalog(tables.getCurrentCatalog())
                  .orElseThrow()
                  .getTable(new ObjectPath(tables.getCurrentDatabase(), name)));
    } catch (TableNotExistException e) {
      throw new AssertionError(e);
    }
  }

  /** Some transactions on all tables. Each event comes one second after the last. */
  public final class Run implements AutoCloseable {
    public final TestDriver driver;
    private final Map<SqlTransaction, TransactionFunction<SqlRow, Outcome<SqlRow, SqlRow>>>
        functions = new LinkedHashMap<>();
    private long time;

    private Run(TestDriver.Builder builder, SqlTransaction... transactions) {
      Stream.of(transactions)
          .forEach(transaction -> functions.put(transaction, transaction.function("ts")));
      driver =
          builder
              .tables(
                  compiler.tables().values().stream()
                      .map(StateTable::table)
                      .toArray(Table<?, ?>[]::new))
              .functions(functions.values().toArray(TransactionFunction<?, ?>[]::new))
              .build();
    }

    public void send(SqlTransaction transaction, Object... arguments) {
      time += 1_000;
      driver.send(functions.get(transaction), new SqlRow(arguments), time);
    }

    public String call(SqlTransaction transaction, Object... arguments) {
      send(transaction, arguments);
      List<String> outcomes = outcomes(transaction);
      return outcomes.get(outcomes.size() - 1);
    }

    /** Runs all that was sent, and returns the outcomes of one transaction. */
    public List<String> outcomes(SqlTransaction transaction) {
      driver.watermark(time);
      return driver.outcomes(functions.get(transaction)).stream().map(Rig::describe).toList();
    }

    @Override
    public void close() {
      driver.close();
    }
  }
}
