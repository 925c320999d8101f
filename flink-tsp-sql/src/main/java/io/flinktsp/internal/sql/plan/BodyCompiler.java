package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.run.Aggregate;
import io.flinktsp.internal.sql.run.Instruction;
import io.flinktsp.internal.sql.run.Selection;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Position;
import io.flinktsp.internal.sql.syntax.Statement;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Compiles the statements of one body.
 *
 * <p>Each assignment makes a new variable, with the type of its value, so that no sum is ever
 * rounded to the type of the zero that it began with. Where the branches of an {@code IF} leave a
 * name with different variables, each ends by setting one more that has room for both.
 */
final class BodyCompiler {
  private final ExpressionCompiler expressions;
  private final QueryCompiler queries;
  private final WriteCompiler writes;
  private final Map<String, StateTable> tables;
  private final Set<String> parameters;
  private final List<Access> accesses = new ArrayList<>();
  private final List<Instruction.Assign> ofParameters = new ArrayList<>();
  private final List<Return> returns = new ArrayList<>();
  private Scope scope;
  private int variables;

  /** A {@code RETURN}, whose values can be listed only once all result columns are known. */
  private record Return(Map<String, Typed> given, List<Value> values, Position position) {}

  /** What a body is made into. */
  record Body(
      List<Instruction> instructions,
      int variables,
      List<Instruction.Assign> ofParameters,
      List<Access> accesses,
      List<SqlColumn> results) {}

  private BodyCompiler(
      ExpressionCompiler expressions, Map<String, StateTable> tables, Scope scope) {
    this.expressions = expressions;
    this.tables = tables;
    this.scope = scope.inBody();
    parameters = scope.variables().keySet();
    queries = new QueryCompiler(expressions, accesses::add);
    writes = new WriteCompiler(expressions, queries, accesses::add);
  }

  static Body compile(
      List<Statement> statements,
      Scope parameters,
      Map<String, StateTable> tables,
      ExpressionCompiler expressions) {
    BodyCompiler compiler = new BodyCompiler(expressions, tables, parameters);
    List<Instruction> instructions = compiler.block(statements);
    List<SqlColumn> results = compiler.results();
    return new Body(
        instructions, compiler.variables, compiler.ofParameters, compiler.accesses, results);
  }

  private List<Instruction> block(List<Statement> statements) {
    List<Instruction> block = new ArrayList<>();
    for (Statement statement : statements) {
      if (statement instanceof Statement.Select select) {
        select(select, block);
      } else if (statement instanceof Statement.Insert insert) {
        block.add(writes.insert(insert, table(insert.table()), scope));
      } else if (statement instanceof Statement.Update update) {
        block.add(writes.update(update, table(update.rows().table()), scope));
      } else if (statement instanceof Statement.Delete delete) {
        block.add(writes.delete(delete, table(delete.rows().table()), scope));
      } else if (statement instanceof Statement.If branches) {
        block.add(branch(branches));
      } else if (statement instanceof Statement.Assert check) {
        block.add(
            new Instruction.Require(
                expressions.condition(check.condition(), scope), check.reason()));
      } else {
        block.add(finish((Statement.Return) statement));
      }
    }
    return block;
  }

  private void select(Statement.Select select, List<Instruction> block) {
    Statement.Query from = select.from();
    if (from == null) {
      block.addAll(assign(select, scope, Typed.Reach.EVENT));
      return;
    }
    StateTable table = table(from.table());
    Scope overRows = scope.over(table.name(), table.columns());
    if (select.values().stream().noneMatch(value -> value.has(Node::isAggregate))) {
      Selection rows = queries.compile(from, table, scope, QueryCompiler.Purpose.READ);
      block.add(
          new Instruction.SelectRow(
              rows,
              assign(select, overRows, Typed.Reach.STATE),
              from.table().position().toString()));
      return;
    }
    Selection rows = queries.compile(from, table, scope, QueryCompiler.Purpose.AGGREGATE);
    List<Aggregate> aggregates = new ArrayList<>();
    Scope overAggregates =
        overRows.aggregatingBy(
            call -> {
              Aggregate aggregate = Aggregates.compile(call, overRows, expressions, variables++);
              aggregates.add(aggregate);
              return new Typed(
                  Value.variable(aggregate.variable()), aggregate.type(), Typed.Reach.STATE);
            });
    block.add(
        new Instruction.SelectAggregates(
            rows, aggregates, assign(select, overAggregates, Typed.Reach.STATE)));
  }

  /** Takes the scope of the values, and the least that the variables depend on. */
  private List<Instruction.Assign> assign(Statement.Select select, Scope inner, Typed.Reach least) {
    List<Instruction.Assign> assignments = new ArrayList<>();
    for (Token name : select.variables()) {
      if (parameters.contains(name.text())) {
        throw name.position().error("%s is a parameter, and cannot be set.", name);
      }
      Typed value = expressions.compile(select.values().get(assignments.size()), inner);
      Instruction.Assign assignment = new Instruction.Assign(variables++, value.value());
      assignments.add(assignment);
      Typed.Reach reach = value.reach() == Typed.Reach.EVENT ? least : Typed.Reach.STATE;
      if (reach == Typed.Reach.EVENT) {
        ofParameters.add(assignment);
      }
      scope =
          scope.with(
              name.text(), new Typed(Value.variable(assignment.variable()), value.type(), reach));
    }
    return assignments;
  }

  private Instruction branch(Statement.If statement) {
    Position position = statement.condition().position();
    Typed condition =
        expressions.as(new BooleanType(), "a condition", statement.condition(), scope);
    Scope before = scope;
    List<Instruction> then = block(statement.then());
    Map<String, Typed> afterThen = scope.variables();
    scope = before;
    List<Instruction> otherwise = block(statement.otherwise());
    Map<String, Typed> afterOtherwise = scope.variables();
    Set<String> names = new LinkedHashSet<>(afterThen.keySet());
    names.addAll(afterOtherwise.keySet());
    for (String name : names) {
      List<Typed> both =
          List.of(
              afterThen.getOrDefault(name, Typed.NULL),
              afterOtherwise.getOrDefault(name, Typed.NULL));
      if (both.get(0).value() != both.get(1).value()) {
        LogicalType type = expressions.commonTypeOf(both, ":" + name, position);
        Value first = expressions.convert(both.get(0), type, ":" + name, position).value();
        Value second = expressions.convert(both.get(1), type, ":" + name, position).value();
        int variable = variables++;
        then.add(new Instruction.Assign(variable, first));
        otherwise.add(new Instruction.Assign(variable, second));
        Typed.Reach reach = Typed.Reach.ofAll(List.of(condition, both.get(0), both.get(1)));
        if (reach == Typed.Reach.EVENT) {
          ofParameters.add(
              new Instruction.Assign(variable, Value.choice(condition.value(), first, second)));
        }
        scope = scope.with(name, new Typed(Value.variable(variable), type, reach));
      }
    }
    return new Instruction.Branch(condition.value(), then, otherwise);
  }

  private Instruction finish(Statement.Return statement) {
    Map<String, Typed> given = new LinkedHashMap<>();
    for (Statement.Assignment result : statement.results()) {
      if (given.put(result.column().text(), expressions.compile(result.value(), scope)) != null) {
        throw result
            .column()
            .position()
            .error("The result '%s' is named twice.", result.column().text());
      }
    }
    List<Value> values = new ArrayList<>();
    returns.add(new Return(given, values, statement.position()));
    return new Instruction.Finish(values);
  }

  /** Returns the columns of all returns, and gives each return a value for every one. */
  private List<SqlColumn> results() {
    List<SqlColumn> columns = new ArrayList<>();
    for (String name :
        returns.stream().flatMap(each -> each.given.keySet().stream()).distinct().toList()) {
      String thing = "The result '" + name + "'";
      Position last =
          returns.stream()
              .filter(each -> each.given.containsKey(name))
              .reduce((a, b) -> b)
              .orElseThrow()
              .position;
      LogicalType common =
          expressions.commonTypeOf(
              returns.stream().map(each -> each.given.getOrDefault(name, Typed.NULL)).toList(),
              thing,
              last);
      if (common instanceof NullType) {
        throw last.error("%s is NULL with no type. Use CAST.", thing);
      }
      // The length of a literal would be a poor type, which changes with each edit of the text.
      LogicalType type =
          common.is(LogicalTypeFamily.CHARACTER_STRING) ? VarCharType.STRING_TYPE : common;
      columns.add(SqlColumn.of(name, type));
      for (Return each : returns) {
        each.values.add(
            expressions
                .convert(each.given.getOrDefault(name, Typed.NULL), type, thing, each.position)
                .value());
      }
    }
    return columns;
  }

  private StateTable table(Token name) {
    StateTable table = tables.get(name.text());
    if (table == null) {
      throw name.position()
          .error("The catalog has no table '%s'. It has %s.", name.text(), tables.keySet());
    }
    return table;
  }
}
