package io.flinktsp.examples.ledger.input;

import io.flinktsp.examples.ledger.input.Lines.Line;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One line, read as a header.
 *
 * @param cells the names, without the empty ones that a spreadsheet leaves at the end
 * @param indexes where each column is
 * @param repeated a column that two cells name, if there is one
 */
record CsvHeader(
    long line,
    CsvDialect dialect,
    List<String> cells,
    Map<Column, Integer> indexes,
    @Nullable Column repeated) {
  /** Returns the first line with all the columns, or else the one that looks most like a header. */
  static CsvHeader bestOf(List<Line> head, ColumnNames names) {
    List<CsvDialect> dialects = CsvDialect.all();
    List<CsvHeader> candidates = new ArrayList<>();
    for (Line line : head) {
      for (CsvDialect dialect : dialects) {
        CsvHeader header = of(line, dialect, names);
        if (names.missingFrom(header.columns()).isEmpty()) {
          return header;
        }
        candidates.add(header);
      }
    }
    return candidates.stream()
        .max(
            Comparator.comparingInt((CsvHeader header) -> header.columns().size())
                .thenComparing(header -> header.cells().size() > 2)
                .thenComparingLong(header -> -header.line())
                .thenComparingInt(header -> header.cells().size()))
        .orElseThrow();
  }

  Set<Column> columns() {
    return indexes.keySet();
  }

  /** Returns how many cells there are, up to the last that is not empty. */
  static int width(List<String> cells) {
    int width = cells.size();
    while (width > 0 && Text.trim(cells.get(width - 1)).isEmpty()) {
      width--;
    }
    return width;
  }

  private static CsvHeader of(Line line, CsvDialect dialect, ColumnNames names) {
    List<String> cells = cellsOf(line, dialect);
    Map<Column, Integer> indexes = new EnumMap<>(Column.class);
    Column repeated = null;
    for (int i = 0; i < cells.size(); i++) {
      Column column = names.find(cells.get(i));
      if (column != null && indexes.put(column, i) != null) {
        repeated = column;
      }
    }
    return new CsvHeader(line.number(), dialect, cells, indexes, repeated);
  }

  private static List<String> cellsOf(Line line, CsvDialect dialect) {
    try {
      List<String> cells = dialect.split(line.text());
      return cells == null ? List.of(line.text()) : cells.subList(0, width(cells));
    } catch (InvalidRow notThisDialect) {
      return List.of(line.text());
    }
  }
}
