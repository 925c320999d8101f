package io.flinktsp.internal.sql.catalog;

import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.sql.plan.Access;
import io.flinktsp.internal.sql.plan.CatalogCompiler;
import io.flinktsp.internal.sql.plan.SqlTransaction;
import io.flinktsp.internal.sql.plan.TableOptions;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.run.StateTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A catalog's part in the job of one statement. It builds the operator when the last input comes.
 */
final class PlannedJob {
  private static final Logger LOG = LoggerFactory.getLogger(PlannedJob.class);

  private final TspCatalog catalog;
  private final Loads loads;
  private final Set<String> expectedInputs = new TreeSet<>();
  private final Set<TableName> expectedOutputs = new HashSet<>();
  private final SortedMap<String, Input> inputs = new TreeMap<>();
  private final Map<String, ConsistentRead<SqlRow>> snapshots = new HashMap<>();
  private @Nullable Built built;

  private record Input(
      Transformation<SqlRow> events,
      TransactionFunction<SqlRow, Outcome<SqlRow, SqlRow>> function) {}

  /**
   * The planner has a new environment for each statement, which is how a later one is told from
   * this.
   */
  private record Built(
      TransactionalOperator operator,
      CatalogCompiler compiled,
      StreamExecutionEnvironment planners) {}

  PlannedJob(TspCatalog catalog) {
    this.catalog = catalog;
    loads = new Loads(catalog);
  }

  Loads loads() {
    return loads;
  }

  void expectInput(String transaction) {
    expectedInputs.add(transaction);
  }

  void expectOutput(TableName name) {
    expectedOutputs.add(name);
  }

  /** Takes the rows for a transaction, and returns the last step that has to be in the job. */
  Transformation<?> feed(
      String name, List<SqlColumn> columns, DataStream<RowData> rows, Session session) {
    if (!expectedInputs.contains(name)) {
      throw new ValidationException(
          "'%s' runs only in streaming mode, and from no compiled plan. Bounded inputs work in that mode too."
              .formatted(name));
    }
    if (inputs.containsKey(name)) {
      throw new ValidationException("'" + name + "' is fed twice. Join its queries by UNION ALL.");
    }
    CatalogCompiler compiled = catalog.compiledFor(session);
    SqlTransaction transaction = compiled.transaction(name);
    Configuration settings =
        catalog.options().over(session.settingsWith(rows.getExecutionEnvironment()));
    explain(name, transaction, settings.get(TspOptions.SHARDS));
    Inputs source = new Inputs(compiled.optionsOf(name), columns, rows);
    String time =
        source.timeColumn(
            /* isNeeded= */ settings.get(TspOptions.ORDER) == TspOptions.Order.TIMESTAMP);
    Input input =
        new Input(source.events(transaction.events(), settings), transaction.function(time));
    inputs.put(name, input);
    if (inputs.size() < expectedInputs.size()) {
      return input.events;
    }
    built =
        new Built(
            build(compiled, session.environmentLike(rows.getExecutionEnvironment())),
            compiled,
            rows.getExecutionEnvironment());
    // Each output leads back to all that the operator needs.
    return built.operator.outcomes(input.function).getTransformation();
  }

  /** Returns some columns of a transaction's outcomes. */
  DataStream<RowData> outcomes(
      TableName name, int[] columns, RowType type, StreamExecutionEnvironment env) {
    Built job = builtFor(name, env);
    Input input = inputs.get(name.base());
    if (input == null) {
      throw new ValidationException(
          "`%s` is read, but no INSERT of the statement set feeds '%s'."
              .formatted(name, name.base()));
    }
    return Outputs.outcomes(
        job.operator.outcomes(input.function),
        job.compiled.transaction(name.base()),
        columns,
        type);
  }

  /** Returns the changes or the snapshots of a table. */
  DataStream<RowData> read(TableName name, RowType type, StreamExecutionEnvironment env) {
    Built job = builtFor(name, env);
    StateTable table = job.compiled.table(name.base());
    return name.side() == TableName.Side.SNAPSHOTS
        ? Outputs.snapshots(
            job.operator.readings(requireNonNull(snapshots.get(name.base()))), table, type)
        : Outputs.changes(job.operator.changes(table.table()), table, type);
  }

  private Built builtFor(TableName name, StreamExecutionEnvironment env) {
    if (built == null || built.planners != env) {
      throw new ValidationException(
          ("`%s` has rows only in the job that runs the transactions of '%s'. Read it in a statement set, after all"
                  + " INSERTs that feed those. The rows of a job that has stopped are in the tables named `TABLE$savepoint`.")
              .formatted(name, catalog.getName()));
    }
    return built;
  }

  private TransactionalOperator build(CatalogCompiler compiled, StreamExecutionEnvironment env) {
    TransactionalOperator.Builder builder =
        catalog.options().setOn(TransactionalOperator.builder(catalog.getName()));
    for (StateTable each : compiled.tables().values()) {
      Table<Object, SqlRow> table = each.table();
      boolean isWatched = expectedOutputs.contains(new TableName(table.name(), TableName.Side.OWN));
      builder =
          isWatched
              ? builder.tables(deletingOnExpiry(table)).changes(table)
              : builder.tables(table);
      TableName read = new TableName(table.name(), TableName.Side.SNAPSHOTS);
      if (expectedOutputs.contains(read)) {
        Duration period =
            compiled.optionsOf(table.name()).duration(TableOptions.SNAPSHOT_PERIOD).orElseThrow();
        ConsistentRead<SqlRow> snapshot =
            ConsistentRead.scan(read.toString(), each.type())
                .over(table, (key, row) -> row)
                .every(period);
        snapshots.put(table.name(), snapshot);
        builder = builder.reads(snapshot);
      }
    }
    for (Input input : inputs.values()) {
      builder = builder.input(new DataStream<>(env, input.events), input.function);
    }
    return builder.build();
  }

  /** A row that expires makes a change only if a function runs for it. */
  private static Table<Object, SqlRow> deletingOnExpiry(Table<Object, SqlRow> table) {
    if (table.expiry().isEmpty()) {
      return table;
    }
    var nothing =
        TransactionFunction.named(table.name() + "$expiry", Types.BOOLEAN)
            .preProcess((event, keys) -> {})
            .procedure((event, tx) -> {});
    return table.onExpiry(nothing, new Expired());
  }

  private void explain(String name, SqlTransaction transaction, int shards) {
    for (Access access : transaction.accesses()) {
      if (access.isScan()) {
        LOG.warn(
            "Transaction '{}' scans all of table '{}' at {}, for each event.",
            name,
            access.table(),
            access.position());
      }
    }
    Access deciding = transaction.decidingAccess().orElse(null);
    if (deciding != null) {
      LOG.info(
          "Transaction '{}' of '{}' declares {}: {}",
          name,
          catalog.getName(),
          deciding.declares(),
          transaction.accesses());
      if (deciding.declares() == Access.Declares.NOTHING && shards > 1) {
        LOG.warn(
            "Transaction '{}' is slow on several shards. Nothing can be declared at {}, since {}.",
            name,
            deciding.position(),
            deciding.why());
      }
    }
  }

  /**
   * Not a lambda, whose name could change with this file and have each restore redo the deadlines.
   */
  private record Expired() implements Table.RowMapper<Object, SqlRow, Boolean> {
    @Override
    public Boolean map(Object key, SqlRow row) {
      return true;
    }
  }
}
