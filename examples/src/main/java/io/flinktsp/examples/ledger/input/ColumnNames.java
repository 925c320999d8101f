package io.flinktsp.examples.ledger.input;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the files call each column. Case, spaces, underscores and hyphens do not count. */
public final class ColumnNames implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_NAMES_SHOWN = 30;

  private final Map<Column, String> renamed = new EnumMap<>(Column.class);
  private final Map<String, Column> byFoldedName = new HashMap<>();

  /** Takes the names of the columns that do not go by their own. */
  public ColumnNames(Map<Column, String> renamed) {
    this.renamed.putAll(renamed);
    for (Column column : Column.ALL) {
      String name = fold(nameOf(column));
      if (name.isEmpty()) {
        throw new InputException("--columns gives no name for " + column);
      }
      Column other = byFoldedName.putIfAbsent(name, column);
      // After --columns time=id, a column called "id" is the time, and there is no id.
      if (other != null && isRequired(column)) {
        throw new InputException(
            "--columns makes %s both %s and %s"
                .formatted(Text.quote(nameOf(column)), other, column));
      }
    }
  }

  /** Returns the column that a file's header cell or key stands for, if any. */
  @Nullable Column find(String name) {
    return byFoldedName.get(fold(name));
  }

  /** Tells whether the user has given the column a name, and so said that it is there. */
  public boolean isNamed(Column column) {
    return renamed.containsKey(column);
  }

  List<Column> missingFrom(Set<Column> found) {
    return Column.ALL.stream().filter(c -> isRequired(c) && !found.contains(c)).toList();
  }

  InputException missingError(String file, List<Column> missing, Collection<String> present) {
    return new InputException(
        "%s has no column %s, only %s. Give other names with --columns %s"
            .formatted(
                file,
                missing.stream().map(c -> Text.quote(nameOf(c))).collect(joining(" or ")),
                present.stream().limit(MAX_NAMES_SHOWN).map(Text::quote).collect(joining(", ")),
                missing.stream().map(c -> c + "=NAME").collect(joining(","))));
  }

  private boolean isRequired(Column column) {
    return !column.isOptional() || renamed.containsKey(column);
  }

  private String nameOf(Column column) {
    return renamed.getOrDefault(column, column.toString());
  }

  private static String fold(String name) {
    return Text.trim(name).toLowerCase(Locale.ROOT).replace(' ', '_').replace('-', '_');
  }
}
