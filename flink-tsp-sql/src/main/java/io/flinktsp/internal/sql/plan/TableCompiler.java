package io.flinktsp.internal.sql.plan;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.row.SqlRowType;
import io.flinktsp.internal.sql.run.Frame;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.ExpressionParser;
import io.flinktsp.internal.sql.syntax.Position;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Makes a {@link StateTable} of a {@code CREATE TABLE}. */
final class TableCompiler {
  private static final Set<Class<?>> BARE_KEYS = Set.of(String.class, Long.class, Integer.class);

  private final String name;
  private final TableOptions options;
  private final ExpressionCompiler expressions;
  private final Scope.Columns columns;
  private final SqlRowType type;
  private final int[] key;

  /** What is indexed of a row. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Selector(int[] columns, boolean skipsNulls)
      implements Index.Selector<SqlRow, SqlRow> {
    @Override
    public @Nullable SqlRow of(SqlRow row) {
      @Nullable Object[] values = row.pick(columns);
      return skipsNulls && Arrays.asList(values).contains(null) ? null : new SqlRow(values);
    }
  }

  private TableCompiler(String name, ResolvedCatalogTable table, ExpressionCompiler expressions) {
    this.name = name;
    this.expressions = expressions;
    options = new TableOptions(name, table.getOptions());
    type = new SqlRowType(withDefaults(SqlColumn.allOf(table.getResolvedSchema())));
    columns = new Scope.Columns(name, type.columns());
    key = table.getResolvedSchema().getPrimaryKeyIndexes();
  }

  static StateTable compile(
      String name, ResolvedCatalogTable table, ExpressionCompiler expressions) {
    return new TableCompiler(name, table, expressions).compile();
  }

  private StateTable compile() {
    Arrays.stream(key).forEach(this::checkKeyColumn);
    Optional<List<String>> partition = partition();
    Table<Object, SqlRow> table = Table.of(name, keyType(), type);
    if (partition.isPresent()) {
      table =
          partition.get().isEmpty()
              ? table.unpartitioned()
              : table.partitionedBy(partition.get().toArray(String[]::new));
    }
    table = options.isOn(TableOptions.REFERENCE) ? table.asReference() : table;
    table = options.duration(TableOptions.EXPIRY).map(table::withExpiry).orElse(table);
    table = options.duration(TableOptions.HISTORY).map(table::withHistory).orElse(table);
    for (var check : options.parseAll(TableOptions.CHECK, ExpressionParser::parse).entrySet()) {
      Value condition =
          expressions.condition(check.getValue(), Scope.EMPTY.over(name, type.columns()));
      table =
          table.withInvariant(
              row -> !Boolean.FALSE.equals(condition.of(Frame.of(row))), check.getKey());
    }
    List<StateTable.Secondary> indexes = new ArrayList<>();
    for (String kind : List.of(TableOptions.UNIQUE, TableOptions.INDEX)) {
      for (var index : options.parseAll(kind, ExpressionParser::parseColumns).entrySet()) {
        StateTable.Secondary next =
            indexOf(
                index.getKey(),
                index.getValue(),
                kind.equals(TableOptions.UNIQUE),
                partition.orElse(List.of()));
        table = next.isLocal() ? table.withLocalIndex(next.index()) : table.withIndex(next.index());
        indexes.add(next);
      }
    }
    return new StateTable(table, type, key, defaults(), indexes);
  }

  private List<SqlColumn> withDefaults(List<SqlColumn> plain) {
    List<SqlColumn> all = new ArrayList<>(plain);
    options
        .parseAll(TableOptions.DEFAULT, ExpressionParser::parse)
        .forEach(
            (column, expression) -> {
              int at =
                  new Scope.Columns(name, plain)
                      .indexOf(new Token(Token.Kind.WORD, column, expression.position()));
              LogicalType own = plain.get(at).type();
              Object value =
                  evaluate(
                      expressions.forColumn(plain.get(at), expression, Scope.EMPTY),
                      expression.position());
              if (value == null && !own.isNullable()) {
                throw expression.position().error("The column '%s' takes no NULL.", column);
              }
              all.set(at, new SqlColumn(column, own, true, value));
            });
    return all;
  }

  private static @Nullable Object evaluate(Typed constant, Position position) {
    try {
      return constant.value().of(Frame.ofConstants());
    } catch (RuntimeException e) {
      throw position.error("%s", e);
    }
  }

  private @Nullable SqlRow defaults() {
    long withDefault =
        IntStream.range(0, type.columns().size())
            .filter(
                at ->
                    type.columns().get(at).hasDefault()
                        && Arrays.stream(key).noneMatch(part -> part == at))
            .count();
    return withDefault > 0 && withDefault + key.length == type.columns().size()
        ? new SqlRow(type.columns().stream().map(SqlColumn::defaultValue).toArray())
        : null;
  }

  private Optional<List<String>> partition() {
    Optional<List<Token>> named =
        options.parse(TableOptions.PARTITION, ExpressionParser::parseColumns);
    if (options.isOn(TableOptions.UNPARTITIONED)) {
      if (named.isPresent()) {
        throw options.refusal("is both unpartitioned and partitioned.");
      }
      return Optional.of(List.of());
    }
    List<Token> parts = named.orElse(List.of());
    for (int at = 0; at < parts.size(); at++) {
      int column = columns.indexOf(parts.get(at));
      if (at >= key.length || key[at] != column) {
        throw parts
            .get(at)
            .position()
            .error(
                "A partition is the first so many columns of the primary key, which is %s.",
                type.pick(key).names());
      }
    }
    // Where the partition is the whole key, each row stands alone, as it does in a plain table.
    return named
        .filter(tokens -> key.length > 1)
        .map(tokens -> tokens.stream().map(Token::text).toList());
  }

  /** The commonest keys stand for themselves, which is faster. */
  @SuppressWarnings("unchecked") // A table is given keys of this type only.
  private TypeInformation<Object> keyType() {
    SqlRowType composite = type.pick(key);
    return (TypeInformation<Object>)
        (key.length == 1 && BARE_KEYS.contains(composite.typeAt(0).getTypeClass())
            ? composite.typeAt(0)
            : composite);
  }

  /** An index that begins with the columns of the partition, and has more, is one in each. */
  private StateTable.Secondary indexOf(
      String index, List<Token> named, boolean unique, List<String> partition) {
    int[] all = named.stream().mapToInt(columns::indexOf).toArray();
    if (Arrays.stream(all).distinct().count() < all.length) {
      throw named.get(0).position().error("A column is named twice.");
    }
    Arrays.stream(all).forEach(this::checkKeyColumn);
    int shared = partition.size();
    boolean isLocal =
        shared > 0 && all.length > shared && Arrays.equals(all, 0, shared, key, 0, shared);
    int[] own = isLocal ? Arrays.copyOfRange(all, shared, all.length) : all;
    Selector selector = new Selector(own, unique);
    return new StateTable.Secondary(
        unique
            ? Index.unique(index, type.pick(own), selector)
            : Index.of(index, type.pick(own), selector),
        all,
        isLocal);
  }

  /** Equal floating-point numbers can have different bits, and maps have no order. */
  private void checkKeyColumn(int at) {
    LogicalType own = type.columns().get(at).type();
    if (!own.is(LogicalTypeFamily.PREDEFINED) || own.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      throw options.refusal(
          "has the column '%s' in a key or an index, where it cannot be a %s."
              .formatted(type.names().get(at), own.copy(true)));
    }
  }
}
