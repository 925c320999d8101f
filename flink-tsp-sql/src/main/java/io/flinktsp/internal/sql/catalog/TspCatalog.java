package io.flinktsp.internal.sql.catalog;

import io.flinktsp.internal.sql.plan.CatalogCompiler;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogModel;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TemporaryOperationListener;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.factories.Factory;
import org.jspecify.annotations.Nullable;

/**
 * One transactional operator as a catalog, which lives as long as its session. A table with a body
 * is a transaction, one with a connector is Flink's own business, and any other holds rows.
 */
final class TspCatalog extends GenericInMemoryCatalog implements TemporaryOperationListener {
  static final String TYPE = "tsp";

  private final OperatorOptions options;
  private final TableFactory factory = new TableFactory(this);
  private final Map<String, CatalogFunction> temporaryFunctions = new HashMap<>();

  /** That of the last statement, or else the one that has created the catalog. */
  private Session session;

  private @Nullable CatalogCompiler compiled;

  /** All that the compiled form was made from. */
  private List<Object> compiledFrom = List.of();

  TspCatalog(String name, OperatorOptions options, Session session) {
    super(name);
    this.options = options;
    this.session = session;
  }

  OperatorOptions options() {
    return options;
  }

  /** Returns the catalog as it is now, compiled for a session. */
  synchronized CatalogCompiler compiledFor(Session current) {
    session = current;
    Map<String, ResolvedCatalogTable> definitions = definitions();
    Map<String, CatalogFunction> functions = functions();
    List<Object> from =
        List.of(
            textsOf(definitions, table -> table.getResolvedSchema() + "" + table.getOptions()),
            textsOf(functions, CatalogFunction::getClassName),
            List.copyOf(temporaryFunctions.values()),
            current.timeZone(),
            current.classLoader());
    if (compiled == null || !from.equals(compiledFrom)) {
      compiled =
          new CatalogCompiler(definitions, functions, current.timeZone(), current.classLoader());
      compiledFrom = from;
    }
    return compiled;
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(factory);
  }

  /** Flink 1.20 would otherwise take a table with no connector for a managed one. */
  @SuppressWarnings("MissingOverride") // Flink 2 has no such method.
  public boolean supportsManagedTable() {
    return false;
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists) {
    if (!(ignoreIfExists && databaseExists(name))) {
      throw new ValidationException(
          "Catalog '%s' is one operator, and has only the database '%s'. Create another catalog."
              .formatted(getName(), DEFAULT_DB));
    }
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws TableAlreadyExistException, DatabaseNotExistException {
    Definitions.check(path.getObjectName(), table);
    super.createTable(path, table, ignoreIfExists);
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfNotExists)
      throws TableNotExistException {
    Definitions.check(path.getObjectName(), table);
    super.alterTable(path, table, ignoreIfNotExists);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    TableName name = TableName.of(path.getObjectName());
    if (name.side() == TableName.Side.OWN) {
      return super.getTable(path);
    }
    ResolvedCatalogTable base = definitions().get(name.base());
    if (!databaseExists(path.getDatabaseName())
        || base == null
        || !name.side().existsFor(base.getOptions())) {
      throw new TableNotExistException(getName(), path);
    }
    return CatalogTable.newBuilder()
        .schema(Outputs.schemaOf(name, compiledFor(session)))
        .options(Map.of())
        .build();
  }

  @Override
  public CatalogTableStatistics getTableStatistics(ObjectPath path) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public CatalogBaseTable onCreateTemporaryTable(ObjectPath path, CatalogBaseTable table) {
    if (Definitions.isOwn(table)) {
      throw new ValidationException(
          "Leave out the TEMPORARY for '%s'. All of the catalog lasts only as long as the session."
              .formatted(path.getObjectName()));
    }
    return table;
  }

  @Override
  public void onDropTemporaryTable(ObjectPath path) {}

  @Override
  public CatalogModel onCreateTemporaryModel(ObjectPath path, CatalogModel model) {
    return model;
  }

  @Override
  public void onDropTemporaryModel(ObjectPath path) {}

  @Override
  public synchronized CatalogFunction onCreateTemporaryFunction(
      ObjectPath path, CatalogFunction function) {
    temporaryFunctions.put(path.getObjectName().toLowerCase(Locale.ROOT), function);
    return function;
  }

  @Override
  public synchronized void onDropTemporaryFunction(ObjectPath path) {
    temporaryFunctions.remove(path.getObjectName().toLowerCase(Locale.ROOT));
  }

  private Map<String, ResolvedCatalogTable> definitions() {
    Map<String, ResolvedCatalogTable> all = new TreeMap<>();
    try {
      for (String name : listTables(DEFAULT_DB)) {
        CatalogBaseTable table = super.getTable(new ObjectPath(DEFAULT_DB, name));
        if (Definitions.isOwn(table)) {
          all.put(name, (ResolvedCatalogTable) table);
        }
      }
    } catch (DatabaseNotExistException | TableNotExistException e) {
      throw new CatalogException(e);
    }
    return all;
  }

  private Map<String, CatalogFunction> functions() {
    Map<String, CatalogFunction> all = new TreeMap<>();
    try {
      for (String name : listFunctions(DEFAULT_DB)) {
        all.put(name, getFunction(new ObjectPath(DEFAULT_DB, name)));
      }
    } catch (DatabaseNotExistException | FunctionNotExistException e) {
      throw new CatalogException(e);
    }
    all.putAll(temporaryFunctions);
    return all;
  }

  private static <T> List<List<String>> textsOf(Map<String, T> named, Function<T, String> text) {
    return named.entrySet().stream()
        .map(each -> List.of(each.getKey(), text.apply(each.getValue())))
        .toList();
  }
}
