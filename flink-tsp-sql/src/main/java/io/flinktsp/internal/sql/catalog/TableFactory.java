package io.flinktsp.internal.sql.catalog;

import io.flinktsp.internal.sql.plan.TableOptions;
import io.flinktsp.internal.sql.row.SqlColumn;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/**
 * Makes the sources and sinks of a catalog's tables.
 *
 * <p>The planner builds a job sink by sink, and the operator can be built only when all its inputs
 * and outputs are known. But it first makes all sinks of a statement, and then asks each sink and
 * source for its changelog mode. So making a sink begins a new {@link PlannedJob}, and that
 * question enters a table in it. A statement that has failed halfway leaves nothing behind.
 */
final class TableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private static final String PATH = "path";
  private static final String FROM = "from";

  private final TspCatalog catalog;
  private PlannedJob job;

  TableFactory(TspCatalog catalog) {
    this.catalog = catalog;
    job = new PlannedJob(catalog);
  }

  @Override
  public String factoryIdentifier() {
    return TspCatalog.TYPE;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    if (!Definitions.isOwn(context.getCatalogTable())) {
      return FactoryUtil.createDynamicTableSink(
          null,
          context.getObjectIdentifier(),
          context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          context.isTemporary());
    }
    job = new PlannedJob(catalog);
    TableName name = TableName.of(context.getObjectIdentifier().getObjectName());
    Session session = new Session(context.getConfiguration(), context.getClassLoader());
    Map<String, String> options = context.getCatalogTable().getOptions();
    if (name.side() == TableName.Side.SAVEPOINT) {
      Loads.Target target =
          new Loads.Target(pathIn(options, name, Set.of(PATH, FROM)), options.get(FROM));
      return new StreamTableSink(
          requested -> {
            job.loads().expect(name.base(), target);
            return ChangelogMode.insertOnly();
          },
          rows -> job.loads().load(name.base(), target, rows, session));
    }
    if (name.side() != TableName.Side.OWN || !options.containsKey(TableOptions.TRANSACTION)) {
      throw new ValidationException(
          "'%s' cannot be written to. Only a transaction changes a table: insert into one of those."
              .formatted(name));
    }
    var unused = catalog.compiledFor(session).transaction(name.base());
    return new StreamTableSink(
        requested -> {
          job.expectInput(name.base());
          return Inputs.changelogMode(new TableOptions(name.base(), options), requested);
        },
        rows ->
            job.feed(
                name.base(),
                SqlColumn.allOf(context.getCatalogTable().getResolvedSchema()),
                rows,
                session));
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    if (!Definitions.isOwn(context.getCatalogTable())) {
      return FactoryUtil.createDynamicTableSource(
          null,
          context.getObjectIdentifier(),
          context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          context.isTemporary());
    }
    TableName name = TableName.of(context.getObjectIdentifier().getObjectName());
    Session session = new Session(context.getConfiguration(), context.getClassLoader());
    Map<String, String> options = context.getCatalogTable().getOptions();
    if (options.containsKey(TableOptions.TRANSACTION)) {
      throw new ValidationException(
          "'%s' is a transaction, and has no rows. Read `%<s$outcomes`.".formatted(name));
    }
    RowType type = (RowType) context.getPhysicalRowDataType().getLogicalType();
    if (name.side() == TableName.Side.SAVEPOINT) {
      String path = pathIn(options, name, Set.of(PATH));
      return new StreamTableSource(
          ChangelogMode::insertOnly,
          /* isBounded= */ true,
          env ->
              Loads.read(
                  catalog.getName(),
                  catalog.compiledFor(session).table(name.base()),
                  path,
                  type,
                  session.environmentLike(env)));
    }
    if (name.side() == TableName.Side.PLAN) {
      return new StreamTableSource(
          ChangelogMode::insertOnly,
          /* isBounded= */ true,
          env -> Outputs.plan(catalog.compiledFor(session).transaction(name.base()), type, env));
    }
    if (name.side() == TableName.Side.OUTCOMES) {
      return new OutcomesSource(
          type, (columns, projected, env) -> job.outcomes(name, columns, projected, env));
    }
    return new StreamTableSource(
        () -> {
          job.expectOutput(name);
          return name.side() == TableName.Side.OWN
              ? ChangelogMode.all()
              : ChangelogMode.insertOnly();
        },
        /* isBounded= */ false,
        env -> job.read(name, type, env));
  }

  private static String pathIn(Map<String, String> hints, TableName name, Set<String> allowed) {
    String path = hints.get(PATH);
    if (path == null || !allowed.containsAll(hints.keySet())) {
      throw new ValidationException(
          "`%s` takes the hint /*+ OPTIONS('path' = '...') */, whose options are %s, but was given %s."
              .formatted(name, new TreeSet<>(allowed), hints.keySet()));
    }
    return path;
  }
}
