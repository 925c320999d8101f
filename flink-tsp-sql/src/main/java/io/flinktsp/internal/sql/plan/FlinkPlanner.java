package io.flinktsp.internal.sql.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.run.Evaluation;
import io.flinktsp.internal.sql.syntax.Position;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluatorFactory;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Has Flink's planner check expressions and generate their code.
 *
 * <p>The planner is hidden in a class loader of its own, and offers its code generator only to a
 * function that it specializes. So this explains a query with such a function, in an environment of
 * its own, and keeps what it is offered.
 */
final class FlinkPlanner {
  private static final Pattern PLACE =
      Pattern.compile(
          "(?i)(?:from|at) line (\\d+), column (\\d+)(?: to line \\d+, column \\d+)?[:.]? ?");

  private final TableEnvironment scratch;
  private final ExpressionEvaluatorFactory generator;
  private final Map<String, LogicalType> types = new HashMap<>();
  private final List<Evaluation> evaluations = new ArrayList<>();
  private int functions;

  FlinkPlanner(String timeZone, ClassLoader classLoader) {
    scratch =
        TableEnvironment.create(
            EnvironmentSettings.newInstance()
                .inStreamingMode()
                .withClassLoader(classLoader)
                .withConfiguration(
                    new Configuration().set(TableConfigOptions.LOCAL_TIME_ZONE, timeZone))
                .build());
    Borrower borrower = new Borrower();
    scratch.createTemporarySystemFunction("borrow", borrower);
    scratch.explainSql("SELECT borrow(x) FROM (VALUES 1, 2) AS t(x)");
    scratch.dropTemporarySystemFunction("borrow");
    generator = requireNonNull(borrower.offered);
  }

  /** Makes a function known under its name, behind any built-in one. */
  void add(String name, ScalarFunction function) {
    scratch.createTemporaryFunction(Token.quote(name), function);
  }

  /** Makes a function known under a new name, and returns that as SQL. */
  String add(ScalarFunction function) {
    String name = "checked$" + functions++;
    add(name, function);
    return Token.quote(name);
  }

  /** Returns the type of an expression, or throws with the place of its mistake. */
  LogicalType typeOf(SqlText sql, Map<String, LogicalType> names) {
    return types.computeIfAbsent(
        sql + "\n" + names,
        unused -> {
          Schema.Builder schema = Schema.newBuilder().column("$none", DataTypes.INT());
          names.forEach((name, type) -> schema.column(name, SqlColumn.dataTypeOf(type)));
          return explaining(
              sql,
              () ->
                  scratch
                      .from(TableDescriptor.forConnector("datagen").schema(schema.build()).build())
                      .select(Expressions.callSql(sql.toString()))
                      .getResolvedSchema()
                      .getColumnDataTypes()
                      .get(0)
                      .getLogicalType()
                      .copy(true));
        });
  }

  /** Returns the code for an expression of a type, which takes the values of the names in it. */
  Evaluation compile(SqlText sql, LogicalType type, Map<String, Typed> names) {
    DataTypes.Field[] arguments =
        names.entrySet().stream()
            .map(
                name ->
                    DataTypes.FIELD(name.getKey(), SqlColumn.dataTypeOf(name.getValue().type())))
            .toArray(DataTypes.Field[]::new);
    Evaluation evaluation =
        new Evaluation(
            explaining(
                sql,
                () ->
                    generator.createEvaluator(
                        sql.toString(), SqlColumn.dataTypeOf(type), arguments)),
            names.values().stream().map(Typed::value).toList());
    evaluations.add(evaluation);
    return evaluation;
  }

  /** Returns all that has been compiled, in that order. */
  List<Evaluation> evaluations() {
    return evaluations;
  }

  /** Flink's exception is left out as a cause, since clients show only the innermost. */
  private static <T> T explaining(SqlText sql, Supplier<T> planning) {
    try {
      return planning.get();
    } catch (RuntimeException | AssertionError failure) {
      Position position = sql.start();
      String reason = "";
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        reason = requireNonNullElse(cause.getMessage(), cause.toString());
        Matcher place = PLACE.matcher(reason);
        if (place.find()) {
          position =
              sql.originOf(Integer.parseInt(place.group(1)), Integer.parseInt(place.group(2)));
          reason = place.replaceFirst("");
        }
      }
      ValidationException error =
          position.error("%s", reason.lines().findFirst().orElse("").strip());
      error.addSuppressed(failure);
      throw error;
    }
  }

  /** Keeps what it is offered. Flink needs it to be public. */
  @SuppressWarnings("EffectivelyPrivate")
  public static final class Borrower extends ScalarFunction implements SpecializedFunction {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ExpressionEvaluatorFactory offered;

    public Integer eval(Integer value) {
      return value;
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    @Override
    public UserDefinedFunction specialize(SpecializedContext context) {
      offered = context;
      return this;
    }
  }
}
