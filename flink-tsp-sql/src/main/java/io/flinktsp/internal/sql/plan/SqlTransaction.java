package io.flinktsp.internal.sql.plan;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.row.SqlRowType;
import io.flinktsp.internal.sql.run.BodyPreProcess;
import io.flinktsp.internal.sql.run.BodyProcedure;
import io.flinktsp.internal.sql.run.Evaluation;
import io.flinktsp.internal.sql.run.EventText;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.ExpressionParser;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** A compiled transaction: a {@code CREATE TABLE} with a body. */
public final class SqlTransaction {
  private final String name;
  private final TableOptions options;
  private final SqlRowType events;
  private final SqlRowType results;
  private final BodyCompiler.Body body;
  private final List<Evaluation> evaluations;
  private final Scope parameters;
  private final Value orderKey;
  private final @Nullable Value id;
  private final SortedMap<String, Value> payload = new TreeMap<>();

  SqlTransaction(
      String name,
      ResolvedCatalogTable table,
      Map<String, StateTable> tables,
      ExpressionCompiler expressions) {
    this.name = name;
    options = new TableOptions(name, table.getOptions());
    List<SqlColumn> columns = SqlColumn.allOf(table.getResolvedSchema());
    events = new SqlRowType(options.isOn(TableOptions.CHANGELOG) ? changeOf(columns) : columns);
    parameters = Scope.ofParameters(events.columns());
    int compiledBefore = expressions.evaluations().size();
    body = BodyCompiler.compile(options.body(), parameters, tables, expressions);
    evaluations = expressions.evaluations().stream().skip(compiledBefore).toList();
    results = new SqlRowType(body.results());
    orderKey =
        options
            .parse(TableOptions.ORDER, ExpressionParser::parse)
            .map(key -> expressions.as(new BigIntType(), "an order key", key, parameters).value())
            .orElse(Value.constant(0L));
    id =
        options
            .parse(TableOptions.ID, ExpressionParser::parse)
            .map(given -> expressions.compile(given, parameters).value())
            .orElse(null);
    for (Node part :
        options.parse(TableOptions.PAYLOAD, ExpressionParser::parseList).orElse(List.of())) {
      payload.put(nameOf(part), expressions.compile(part, parameters).value());
    }
    if ((id != null) != options.duration(TableOptions.RETENTION).isPresent()
        || (id == null && !payload.isEmpty())) {
      throw options.refusal(
          "needs both '%s' and '%s' to be idempotent."
              .formatted(TableOptions.ID, TableOptions.RETENTION));
    }
  }

  /**
   * Returns the parameters, which for a changelog are {@code op}, {@code before} and {@code after}.
   */
  public SqlRowType events() {
    return events;
  }

  public SqlRowType results() {
    return results;
  }

  public List<Access> accesses() {
    return body.accesses();
  }

  /**
   * Returns the first of the accesses that declare the least, which decides for all, if there is
   * any.
   */
  public Optional<Access> decidingAccess() {
    return accesses().stream()
        .reduce((first, next) -> next.declares().compareTo(first.declares()) > 0 ? next : first);
  }

  /** Takes the name of the column that has the event's time, which a retry need not repeat. */
  public TransactionFunction<SqlRow, Outcome<SqlRow, SqlRow>> function(
      @Nullable String timeColumn) {
    TransactionFunction.Named<SqlRow> named = TransactionFunction.named(name, events);
    BodyPreProcess.OrderKey order = new BodyPreProcess.OrderKey(orderKey);
    List<BodyPreProcess.Use> uses =
        accesses().stream().map(Access::use).filter(Objects::nonNull).toList();
    TransactionFunction.Declared<SqlRow> declared =
        uses.size() < accesses().size()
            ? named.orderBy(order)
            : named.preProcess(
                new BodyPreProcess(
                    body.ofParameters(),
                    body.variables(),
                    BodyPreProcess.Use.withoutRepeats(uses),
                    order));
    if (id != null) {
      declared =
          declared.idempotent(
              EventText.ofId(id),
              new EventText(payload.isEmpty() ? allBut(timeColumn) : payload),
              options.duration(TableOptions.RETENTION).orElseThrow());
    }
    return declared.procedure(
        results, new BodyProcedure(body.instructions(), body.variables(), evaluations));
  }

  private SortedMap<String, Value> allBut(@Nullable String timeColumn) {
    SortedMap<String, Value> all = new TreeMap<>();
    parameters.variables().forEach((parameter, value) -> all.put(parameter, value.value()));
    all.keySet().removeIf(parameter -> parameter.equals(timeColumn));
    return all;
  }

  /** A parameter has its own name, and any other part its place in the list. */
  private String nameOf(Node part) {
    return part instanceof Node.Leaf leaf && leaf.token().kind() == Token.Kind.PARAMETER
        ? leaf.token().text()
        : ":" + payload.size();
  }

  private static List<SqlColumn> changeOf(List<SqlColumn> columns) {
    RowType row =
        new RowType(
            columns.stream()
                .map(column -> new RowType.RowField(column.name(), column.type().copy(true)))
                .toList());
    return List.of(
        SqlColumn.of("op", VarCharType.STRING_TYPE),
        SqlColumn.of("before", row),
        SqlColumn.of("after", row));
  }
}
