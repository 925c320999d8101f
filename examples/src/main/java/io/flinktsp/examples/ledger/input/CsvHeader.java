package io.flinktsp.examples.ledger.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.flinktsp.examples.ledger.input.Lines.Line;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * A line read as the header of a CSV file.
 *
 * @param cells all of them, with the empty ones at the end that a spreadsheet adds
 */
record CsvHeader(long line, char delimiter, List<String> cells, ColumnNames.Places places) {
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');

  /** Returns the first line and delimiter that give all required columns, or else the likeliest. */
  static CsvHeader bestOf(List<Line> head, ColumnNames names) {
    List<CsvHeader> candidates = new ArrayList<>();
    for (Line line : head) {
      for (char delimiter : DELIMITERS) {
        List<String> cells = cellsOf(line, delimiter);
        CsvHeader header = new CsvHeader(line.number(), delimiter, cells, names.placesIn(cells));
        if (names.missingFrom(header.columns()).isEmpty()) {
          return header;
        }
        candidates.add(header);
      }
    }
    return candidates.stream()
        .max(
            Comparator.comparingInt((CsvHeader header) -> header.columns().size())
                .thenComparing(header -> header.names().size() > 2)
                .thenComparingLong(header -> -header.line())
                .thenComparingInt(header -> header.names().size()))
        .orElseThrow();
  }

  Set<Column> columns() {
    return places.indexes().keySet();
  }

  List<String> names() {
    return filled(cells);
  }

  /** Leaves out the empty cells at the end. */
  static List<String> filled(List<String> cells) {
    int width = cells.size();
    while (width > 0 && Text.trim(cells.get(width - 1)).isEmpty()) {
      width--;
    }
    return cells.subList(0, width);
  }

  private static List<String> cellsOf(Line line, char delimiter) {
    try {
      List<String> cells =
          CsvRecords.parser(delimiter).ofSingleCsvRecord(line.text() + "\n").getFields();
      // Only a cell whose quote is still open takes in the line's end.
      return cells.get(cells.size() - 1).endsWith("\n") ? List.of(line.text()) : cells;
    } catch (CsvParseException notThisDelimiter) {
      return List.of(line.text());
    }
  }
}
