package io.flinktsp.examples.ledger.input;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a file calls each column. Case, spaces, underscores and hyphens do not count, except that of
 * two names which fit, such as {@code id} and {@code _id}, the one with the same words is taken.
 */
public final class ColumnNames implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_NAMES_SHOWN = 30;

  /**
   * Where the columns are among a header's cells or an object's keys.
   *
   * @param repeated a column that is there twice, or null
   */
  record Places(Map<Column, Integer> indexes, @Nullable Column repeated) {}

  private final List<Column> columns;
  private final Map<Column, String> renamed = new EnumMap<>(Column.class);
  private final Map<String, Column> byWords = new HashMap<>();
  private final Map<String, Column> byLetters = new HashMap<>();

  /** Takes the columns that the file may have, and the names that the user has given to some. */
  public ColumnNames(List<Column> columns, Map<Column, String> renamed) {
    this.columns = List.copyOf(columns);
    this.renamed.putAll(renamed);
    if (!columns.containsAll(renamed.keySet())) {
      throw new InputException("--columns can name only " + columns);
    }
    for (Column column : columns) {
      String name = nameOf(column);
      if (wordsOf(name).isEmpty()) {
        throw new InputException("--columns gives no name for " + column);
      }
      Column other = byWords.putIfAbsent(wordsOf(name), column);
      // After --columns time=id, a column called "id" is the time, and there is no id.
      if (other != null && isRequired(column)) {
        throw new InputException(
            "--columns makes %s both %s and %s".formatted(Text.quote(name), other, column));
      }
      byLetters.putIfAbsent(lettersOf(wordsOf(name)), column);
    }
  }

  /** Tells whether the user has said what a column is called. */
  public boolean isNamed(Column column) {
    return renamed.containsKey(column);
  }

  Places placesIn(List<String> names) {
    Column[] exactly = new Column[names.size()];
    Column[] loosely = new Column[names.size()];
    for (int at = 0; at < names.size(); at++) {
      String words = wordsOf(names.get(at));
      exactly[at] = byWords.get(words);
      loosely[at] = exactly[at] == null ? byLetters.get(lettersOf(words)) : null;
    }
    Map<Column, Integer> indexes = new EnumMap<>(Column.class);
    Column repeated = null;
    for (Column column : columns) {
      List<Column> fits =
          Arrays.asList(Arrays.asList(exactly).contains(column) ? exactly : loosely);
      int last = fits.lastIndexOf(column);
      if (last >= 0) {
        indexes.put(column, last);
      }
      if (fits.indexOf(column) != last) {
        repeated = column;
      }
    }
    return new Places(indexes, repeated);
  }

  /** Tells whether a name has the very words of a column's. */
  boolean isExact(String name) {
    return byWords.containsKey(wordsOf(name));
  }

  List<Column> missingFrom(Set<Column> found) {
    return columns.stream().filter(c -> isRequired(c) && !found.contains(c)).toList();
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

  /** Tells whether a file must have a column. */
  public boolean isRequired(Column column) {
    return !column.isOptional() || renamed.containsKey(column);
  }

  private String nameOf(Column column) {
    return renamed.getOrDefault(column, column.toString());
  }

  private static String wordsOf(String name) {
    return Text.trim(name).toLowerCase(Locale.ROOT).replace(' ', '_').replace('-', '_');
  }

  private static String lettersOf(String words) {
    return words.replace("_", "");
  }
}
