package io.flinktsp.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A body from a seed, as text and as steps on {@link Sqlite}, which gets the same expressions and
 * clauses.
 */
public final class RandomBody {
  public static final String PARAMETERS = "a INT, b INT, n BIGINT, s STRING";

  static final List<String> NAMES = List.of("a", "b", "n", "s");
  static final String RESULTS = ":x, :y";
  static final List<Shape> SHAPES =
      List.of(
          new Shape(
              "items", List.of("id"), "'check.low' = 'qty >= -20', 'unique.one' = 'label, qty'"),
          new Shape(
              "lines",
              List.of("shop", "pos"),
              "'partition-by' = 'shop', 'index.local' = 'shop, label, qty', 'index.global' = 'qty'"),
          new Shape("pairs", List.of("x", "y"), "'history' = '1 h'"),
          new Shape(
              "whole", List.of("x", "y"), "'unpartitioned' = 'true', 'index.labels' = 'label'"));

  private final Random random;

  /** Whether all keys are to depend on parameters alone. */
  private final boolean declares;

  private final Step all;

  /** A table with integers for its key, and the columns {@code qty} and {@code label}. */
  record Shape(String name, List<String> key, String options) {
    String columns() {
      return "%s (%s INT, qty BIGINT, label STRING, PRIMARY KEY (%s) NOT ENFORCED)"
          .formatted(name, String.join(" INT, ", key), String.join(", ", key));
    }
  }

  private interface Action {
    void run(Sqlite database) throws SQLException;
  }

  private record Step(String text, Action action) {}

  public RandomBody(long seed, boolean declares) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.declares = declares;
    all = block(List.of(set("x", ":a"), set("y", ":n"), insert(anyTable()), block(0)));
  }

  /** Returns what follows each {@code CREATE TABLE}. */
  public static String[] tables() {
    return SHAPES.stream()
        .map(shape -> shape.columns() + " WITH (" + shape.options + ")")
        .toArray(String[]::new);
  }

  /** Returns values for the parameters, which an SQL query can compute from the number too. */
  public static Object[] arguments(long number) {
    return new Object[] {
      (int) (number * number % 101 % 4),
      (int) (number * 7 % 23 % 6),
      number * 31 % 37 - 12,
      number % 11 == 0 ? null : "l" + number * 5 % 13 % 4
    };
  }

  public String text() {
    return all.text + ";\nRETURN " + RESULTS;
  }

  void run(Sqlite database) throws SQLException {
    all.action.run(database);
  }

  private Step block(int depth) {
    return block(
        Stream.generate(() -> statement(depth))
            .limit(1 + random.nextInt(depth == 0 ? 4 : 2))
            .toList());
  }

  private static Step block(List<Step> steps) {
    return new Step(
        steps.stream().map(Step::text).collect(Collectors.joining(";\n")),
        database -> {
          for (Step step : steps) {
            step.action.run(database);
          }
        });
  }

  private Step statement(int depth) {
    Shape table = anyTable();
    return switch (random.nextInt(depth < 2 ? 10 : 8)) {
      case 0 -> insert(table);
      case 1, 2 ->
          edit(
              table,
              "UPDATE %s SET qty = (%s) %% 50, label = %s"
                  .formatted(table.name, number(true), pick("label", ":s", "NULL")));
      case 3 -> edit(table, "DELETE FROM " + table.name);
      case 4, 5 -> select(number(true), rows(table) + order(table) + " LIMIT 1");
      case 6, 7 ->
          select(
              pick(
                  "COUNT(*)",
                  "COUNT(label)",
                  "COUNT(DISTINCT qty)",
                  "SUM(qty)",
                  "MIN(qty)",
                  "MAX(qty + 1) - COUNT(*)"),
              random.nextBoolean()
                  ? rows(table)
                  : "(SELECT * FROM %s%s LIMIT %s)"
                      .formatted(rows(table), order(table), pick("2", ":a")));
      case 8 -> branch(depth);
      default -> assertion();
    };
  }

  private Step set(String variable, String value) {
    return new Step(
        "SET :" + variable + " = " + value, database -> database.set(variable, "SELECT " + value));
  }

  private Step select(String value, String from) {
    String variable = pick("x", "y");
    return new Step(
        "SELECT %s INTO :%s FROM %s".formatted(value, variable, from),
        database -> database.set(variable, "SELECT %s FROM %s".formatted(value, from)));
  }

  private Step insert(Shape table) {
    List<String> key =
        table.key.stream()
            .map(column -> declares || random.nextBoolean() ? keyValue() : "COALESCE(:x, 0) % 5")
            .toList();
    String into =
        " INTO %s VALUES (%s, (%s) %% 50, %s)"
            .formatted(table.name, String.join(", ", key), number(false), pick(":s", "'l1'"));
    String exists =
        IntStream.range(0, key.size())
            .mapToObj(at -> table.key.get(at) + " = " + key.get(at))
            .collect(Collectors.joining(" AND "));
    String conflict =
        " ON CONFLICT (%s) DO %s"
            .formatted(
                String.join(", ", table.key),
                pick(
                    "NOTHING",
                    "UPDATE SET qty = (qty + excluded.qty) % 50",
                    "UPDATE SET label = :s WHERE qty > 0"));
    return switch (random.nextInt(8)) {
      case 0 ->
          new Step(
              "INSERT" + into,
              database -> {
                if (database.holds(
                    "EXISTS (SELECT 1 FROM %s WHERE %s)".formatted(table.name, exists))) {
                  throw new Sqlite.Rejection("duplicate key in " + table.name);
                }
                database.update("INSERT" + into);
              });
      case 1, 2 -> new Step("UPSERT" + into, database -> database.update("REPLACE" + into));
      default ->
          new Step(
              "INSERT" + into + conflict, database -> database.update("INSERT" + into + conflict));
    };
  }

  /** This build of SQLite takes a LIMIT only in a query. */
  private Step edit(Shape table, String head) {
    String where = rows(table).substring(table.name.length());
    String limit =
        random.nextBoolean() && head.startsWith("UPDATE")
            ? ""
            : order(table) + " LIMIT " + pick("1", "2", ":a");
    Step edit =
        new Step(
            head + where + limit,
            database ->
                database.update(
                    "%s WHERE rowid IN (SELECT rowid FROM %s%s%s)"
                        .formatted(head, table.name, where, limit)));
    return random.nextInt(3) == 0 ? block(List.of(edit, set("y", "ROW_COUNT()"))) : edit;
  }

  private Step branch(int depth) {
    String condition = comparison(false);
    Step then = block(depth + 1);
    Step otherwise = block(depth + 1);
    return new Step(
        "IF %s THEN %s; ELSE %s; END IF".formatted(condition, then.text, otherwise.text),
        database -> (database.holds(condition) ? then : otherwise).action.run(database));
  }

  private Step assertion() {
    String condition = comparison(false) + " OR :b > 1";
    return new Step(
        "ASSERT " + condition + " AS wrong",
        database -> {
          if (!database.holds(condition)) {
            throw new Sqlite.Rejection("wrong");
          }
        });
  }

  /** Returns the table with a WHERE, or with none. */
  private String rows(Shape table) {
    int least =
        !declares || table.name.equals("whole")
            ? 0
            : table.name.equals("lines") ? 1 : table.key.size();
    int fixed = random.nextInt(least, table.key.size() + 1);
    List<String> conditions = new ArrayList<>();
    for (String column : table.key.subList(0, fixed)) {
      String value = declares || random.nextBoolean() ? keyValue() : ":x";
      conditions.add(
          fixed == table.key.size() && random.nextInt(4) == 0
              ? "%s IN (%s, 1)".formatted(column, value)
              : column + " = " + value);
    }
    for (int more = random.nextInt(3); more > 0; more--) {
      String column = fixed < table.key.size() ? pick(table.key.get(fixed), "qty") : "qty";
      conditions.add(
          pick(
              column + " " + operator() + " " + pick(":b", ":x", "1.5", ":n"),
              "%s BETWEEN :a AND %s".formatted(column, number(false)),
              pick("label = :s", ":s < label", "label IS NULL", "label <= 'l2'"),
              "(%s OR NOT %s)".formatted(comparison(true), comparison(true))));
    }
    Collections.shuffle(conditions, random);
    return table.name + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
  }

  /** The key comes last, so that no rows tie. */
  private String order(Shape table) {
    String direction = pick("", " DESC");
    List<String> items = new ArrayList<>();
    if (random.nextBoolean()) {
      items.add(pick("qty", "label", "qty % 3") + pick(direction, " DESC", " NULLS LAST"));
    }
    table.key.forEach(column -> items.add(column + direction));
    return " ORDER BY " + String.join(", ", items);
  }

  private String comparison(boolean seesRow) {
    return number(seesRow) + " " + operator() + " " + number(seesRow);
  }

  private String number(boolean seesRow) {
    String operand = seesRow && random.nextBoolean() ? "qty" : pick(":a", ":n", ":x", ":y", "3");
    return switch (random.nextInt(8)) {
      case 0, 1 -> operand + pick(" + ", " - ", " * ") + pick(":b", ":n", "2");
      case 2 -> "(%s) / %s".formatted(number(seesRow), pick("2", "-3"));
      case 3 -> "COALESCE(%s, - :b)".formatted(operand);
      case 4 -> "CASE WHEN %s > 0 THEN ABS(:n) ELSE %s END".formatted(operand, number(seesRow));
      default -> operand;
    };
  }

  private String keyValue() {
    return pick(":a", ":b", ":b", "2", ":a + 1");
  }

  private String operator() {
    return pick("=", "<", "<=", ">", ">=", "<>");
  }

  private Shape anyTable() {
    return SHAPES.get(random.nextInt(SHAPES.size()));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
