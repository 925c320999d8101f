package io.flinktsp.internal.sql.plan;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.run.Arithmetic;
import io.flinktsp.internal.sql.run.Arithmetic.Operation;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Position;
import io.flinktsp.internal.sql.syntax.Token;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Compiles one expression. It binds the names, puts {@link Arithmetic} in the place of whatever
 * could overflow, and leaves all else to Flink. Values reach that code as arguments, and never as
 * text.
 */
final class Translator {
  private static final Map<String, Operation> OPERATORS =
      Map.of(
          "+",
          Operation.ADD,
          "-",
          Operation.SUBTRACT,
          "*",
          Operation.MULTIPLY,
          "/",
          Operation.DIVIDE);

  /** For each name of the time, the type that the transaction's own is cast to. */
  private static final Map<String, String> TIMES =
      Map.of(
          "CURRENT_TIMESTAMP", "TIMESTAMP_LTZ(3)",
          "LOCALTIMESTAMP", "TIMESTAMP(3)",
          "CURRENT_DATE", "DATE",
          "CURRENT_TIME", "TIME",
          "LOCALTIME", "TIME");

  private final FlinkPlanner planner;
  private final Functions functions;
  private final Scope scope;

  /** What the text refers to, by the names that it has there. */
  private final Map<String, Typed> names = new LinkedHashMap<>();

  /**
   * A translated part.
   *
   * @param type null unless it is known without the planner
   * @param value null unless the part can be computed without any code of Flink's
   */
  private record Part(SqlText sql, @Nullable LogicalType type, @Nullable Value value) {
    static Part of(SqlText sql) {
      return new Part(sql, null, null);
    }
  }

  Translator(FlinkPlanner planner, Functions functions, Scope scope) {
    this.planner = planner;
    this.functions = functions;
    this.scope = scope;
  }

  Typed compile(Node expression) {
    if (expression.is("NULL")) {
      return Typed.NULL;
    }
    Part part = translate(expression);
    LogicalType type = typeOf(part);
    return new Typed(
        part.value != null ? part.value : planner.compile(part.sql, type, names),
        type,
        Typed.Reach.ofAll(names.values()));
  }

  private Part translate(Node node) {
    if (node instanceof Node.Leaf leaf) {
      return leaf(leaf.token());
    } else if (node instanceof Node.Name name) {
      return name(name);
    } else if (node instanceof Node.Group group) {
      return group(group);
    } else if (node instanceof Node.Call call) {
      return call(call);
    } else if (node instanceof Node.Cast cast) {
      return cast(cast);

    } else if (node instanceof Node.Binary binary) {
      return binary(binary);
    } else if (node instanceof Node.Signed signed) {
      return signed(signed);
    }
    return Part.of(SqlText.join(textsOf(translateAll(node.children())), ""));
  }

  private List<Part> translateAll(List<? extends Node> nodes) {
    return nodes.stream().map(this::translate).toList();
  }

  private Part leaf(Token token) {
    if (token.kind() == Token.Kind.PARAMETER) {
      return bind(token.toString(), scope.variable(token), token.position());
    }
    SqlText sql = SqlText.of(token);
    if (token.kind() == Token.Kind.NUMBER) {
      LogicalType type = planner.typeOf(sql, Map.of());
      Number number =
          Numbers.isExact(type) ? Numbers.fit(new BigDecimal(token.text()), type) : null;
      return new Part(sql, type, number == null ? null : Value.constant(number));
    }
    return token.isPlainString()
        ? new Part(sql, null, Value.constant(token.stringValue()))
        : Part.of(sql);
  }

  private Part name(Node.Name name) {
    List<Token> path = name.path();
    Scope.Columns table = scope.table();
    boolean excluded = scope.seesExcluded() && path.size() > 1 && path.get(0).is("EXCLUDED");
    int first = excluded ? 1 : table == null ? 0 : table.qualifiersOf(name);
    int column =
        table == null
            ? -1
            : excluded ? table.indexOf(path.get(1)) : table.find(path.get(first).text());
    if (table == null || column < 0) {
      return path.size() == 1 && path.get(0).isAmong(TIMES.keySet())
          ? time(path.get(0), requireNonNull(TIMES.get(path.get(0).upperCase())))
          : Part.of(SqlText.join(path.stream().map(SqlText::of).toList(), "."));
    }
    if (scope.aggregates() != null) {
      throw name.position()
          .error("The column '%s' stands beside aggregates, and in none.", path.get(first).text());
    }
    Part whole =
        bind(
            (excluded ? "EXCLUDED." : "") + path.get(first).text(),
            new Typed(
                excluded ? Value.excludedColumn(column) : Value.column(column),
                table.all().get(column).type(),
                Typed.Reach.ROW),
            name.position());
    List<SqlText> steps = new ArrayList<>(List.of(whole.sql));
    path.stream()
        .skip(first + 1L)
        .forEach(field -> steps.add(SqlText.of(Token.quote(field.text()), field.position())));
    return steps.size() == 1 ? whole : Part.of(SqlText.join(steps, "."));
  }

  private Part time(Token name, String type) {
    checkInBody(name);
    Typed time = new Typed(Value.time(), new LocalZonedTimestampType(3), Typed.Reach.EVENT);
    return Part.of(bind("$time", time, name.position()).sql.within("CAST(", "AS " + type + ")"));
  }

  private Part group(Node.Group group) {
    List<Part> members = translateAll(group.children());
    String close = group.open().is("(") ? ")" : "]";
    SqlText sql =
        members.isEmpty()
            ? SqlText.of(group.open().text() + close, group.position())
            : SqlText.join(textsOf(members), ",").within(group.open().text(), close);
    return members.size() == 1 && group.open().is("(")
        ? new Part(sql, members.get(0).type, members.get(0).value)
        : Part.of(sql);
  }

  private Part call(Node.Call call) {
    Token name = call.name().last();
    String function = name.upperCase();
    if (call.isAggregate()) {
      if (scope.aggregates() == null) {
        throw call.position()
            .error("%s can stand only among the values of a SELECT from a table.", function);
      }
      return bind("$" + function + names.size(), scope.aggregates().apply(call), call.position());
    } else if (function.equals("ROW_COUNT") && call.children().isEmpty()) {
      checkInBody(name);
      return bind(
          "$rows",
          new Typed(Value.rowCount(), new BigIntType(), Typed.Reach.STATE),
          call.position());
    } else if (function.equals("NOW") || TIMES.containsKey(function)) {
      return time(name, TIMES.getOrDefault(function, "TIMESTAMP_LTZ(3)"));
    }
    SqlText called = functions.nameOf(call);

    List<Part> arguments = translateAll(call.children());
    Part plain = Part.of(SqlText.call(called, textsOf(arguments)));
    boolean mayOverflow =
        (function.equals("ABS") || function.equals("ROUND"))
            && Numbers.isExact(typeOf(plain))
            && arguments.stream().map(this::typeOf).allMatch(Numbers::isExact);
    return mayOverflow
        ? checked(Operation.valueOf(function), arguments, typeOf(plain), call.position())
        : plain;
  }

  private Part cast(Node.Cast cast) {
    List<SqlText> tokens = cast.type().stream().map(SqlText::of).toList();
    if (tokens.isEmpty()) {
      throw cast.position().error("The cast has no type.");
    }
    Part value = translate(cast.value());
    Part plain =
        Part.of(
            SqlText.call(
                SqlText.of(cast.function()),
                List.of(SqlText.join(List.of(value.sql, SqlText.join(tokens, "")), "AS"))));
    LogicalType to = typeOf(plain);
    if (cast.value().is("NULL") || !Numbers.isNumeric(to)) {
      return new Part(plain.sql, to, null);
    }
    boolean tries = cast.function().is("TRY_CAST");
    LogicalType from = typeOf(value);
    // Flink's own cast of a text throws if an integer is too large, but not if a decimal is.
    boolean mayOverflow =
        Numbers.isNumeric(from)
            || (!tries && from.is(LogicalTypeFamily.CHARACTER_STRING) && to instanceof DecimalType);
    return mayOverflow
        ? checked(tries ? Operation.TRY_CAST : Operation.CAST, List.of(value), to, cast.position())
        : new Part(plain.sql, to, null);
  }

  private Part binary(Node.Binary binary) {
    Token operator = binary.operator();
    List<Part> operands = translateAll(binary.children());
    Part plain =
        Part.of(
            SqlText.join(
                List.of(operands.get(0).sql, SqlText.of(operator), operands.get(1).sql), ""));
    Operation operation = OPERATORS.get(operator.text());
    if (operation == null || binary.children().stream().anyMatch(operand -> operand.is("NULL"))) {
      return plain;
    }
    LogicalType left = typeOf(operands.get(0));
    LogicalType right = typeOf(operands.get(1));
    if (!Numbers.isNumeric(left) || !Numbers.isNumeric(right)) {
      if (Stream.of(left, right).anyMatch(type -> type.is(LogicalTypeFamily.CHARACTER_STRING))) {
        throw operator
            .position()
            .error(
                "Cannot apply '%s' to %s and %s. Use CAST.",
                operator, left.copy(true), right.copy(true));
      }
      return plain;
    }
    LogicalType type =
        planner.typeOf(
            SqlText.of("l " + operator + " r", operator.position()), Map.of("l", left, "r", right));
    return checked(operation, operands, type, operator.position());
  }

  private Part signed(Node.Signed signed) {
    SqlText sign = SqlText.of(signed.sign());
    // A literal goes with its sign, or the lowest integer would have no type.
    if (signed.value() instanceof Node.Leaf leaf && leaf.token().kind() == Token.Kind.NUMBER) {
      return Part.of(SqlText.join(List.of(sign, SqlText.of(leaf.token())), ""));
    }
    Part value = translate(signed.value());
    Part plain = Part.of(SqlText.join(List.of(sign, value.sql), ""));
    boolean mayOverflow =
        signed.sign().is("-") && Numbers.isExact(typeOf(plain)) && Numbers.isExact(typeOf(value));
    return mayOverflow
        ? checked(Operation.NEGATE, List.of(value), typeOf(value), signed.position())
        : plain;
  }

  private Part checked(
      Operation operation, List<Part> operands, LogicalType type, Position position) {
    Arithmetic arithmetic = new Arithmetic(operation, type, position.toString());
    List<Value> values = operands.stream().map(Part::value).filter(Objects::nonNull).toList();
    return new Part(
        SqlText.call(SqlText.of(planner.add(arithmetic), position), textsOf(operands)),
        type,
        values.size() == operands.size() ? arithmetic.on(values) : null);
  }

  private Part bind(String name, Typed value, Position position) {
    if (value.isNull()) {
      throw position.error("%s is NULL with no type. Use CAST where it is set.", name);
    }
    names.put(name, value);
    return new Part(SqlText.of(Token.quote(name), position), value.type(), value.value());
  }

  private void checkInBody(Token name) {
    if (!scope.isInBody()) {
      throw name.position().error("%s has a value only in the body of a transaction.", name);
    }
  }

  private LogicalType typeOf(Part part) {
    if (part.type != null) {
      return part.type;
    }
    Map<String, LogicalType> types = new LinkedHashMap<>();
    names.forEach((name, value) -> types.put(name, value.type()));
    return planner.typeOf(part.sql, types);
  }

  private static List<SqlText> textsOf(List<Part> parts) {
    return parts.stream().map(Part::sql).toList();
  }
}
