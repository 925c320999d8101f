package io.flinktsp.examples.ledger.input;

import io.flinktsp.examples.ledger.input.Lines.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows below a CSV header. */
final class CsvRows implements Rows {
  private static final Pattern SPLIT_NUMBER =
      Pattern.compile("[-+(\u2212]?[\\d.]+,\\d[\\d.]*[-)]?");

  private final String file;
  private final CsvRecords records;
  private final CsvHeader header;
  private final List<String> names;
  private final Map<Column, Integer> indexes;
  private final List<String> notes = new ArrayList<>();

  CsvRows(String file, Lines lines, CsvHeader header) throws IOException {
    if (header.places().repeated() != null) {
      throw new InputException(
          "%s: the header has two columns for %s"
              .formatted(Text.place(file, header.line()), header.places().repeated()));
    }
    this.file = file;
    this.header = header;
    names = header.names();
    indexes = header.places().indexes();
    records = new CsvRecords(lines, header.delimiter());
    Line line = lines.next();
    while (line != null && line.number() < header.line()) {
      line = lines.next();
    }
  }

  @Override
  public @Nullable Row next() {
    try {
      for (List<String> cells = records.next(); cells != null; cells = records.next()) {
        if (records.lastLine() > records.firstLine()) {
          checkForSwallowedRows(cells);
        }
        List<String> filled = CsvHeader.filled(cells);
        // Files that were joined with cat repeat their header.
        if (!filled.isEmpty() && !filled.equals(names)) {
          return toRow(cells);
        }
      }
      return null;
    } catch (InvalidRow e) {
      return new Row(records.firstLine()).reject(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public DecimalMark usualMark() {
    return header.delimiter() == ';' ? DecimalMark.COMMA : DecimalMark.POINT;
  }

  @Override
  public List<String> finish() {
    return notes;
  }

  /** Two stray quotes make valid CSV, in which the rows between them would be missing. */
  private void checkForSwallowedRows(List<String> cells) throws InvalidRow {
    if (!fitsHeader(cells)) {
      throw records.openQuote();
    }
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      long delimiters = cell.chars().filter(c -> c == header.delimiter()).count();
      if (!cell.contains("\n") || delimiters < names.size() - 1) {
        continue;
      }
      if (indexes.containsValue(i)) {
        throw records.openQuote();
      }
      // A memo may hold anything, and what it holds must never move money.
      if (notes.isEmpty()) {
        notes.add(
            "%s: a quoted cell runs on to line %s. If those lines are rows, fix the quotes"
                .formatted(Text.place(file, records.firstLine()), records.lastLine()));
      }
    }
  }

  private Row toRow(List<String> cells) {
    Row row = new Row(records.firstLine());
    if (!fitsHeader(cells)) {
      row.reject("the header has " + names.size() + " cells, but this row has " + cells.size());
    }
    indexes.forEach((column, at) -> row.set(column, at < cells.size() ? cells.get(at) : ""));
    return row;
  }

  /** Cells beyond the names must be empty, or stand under empty cells of the header. */
  private boolean fitsHeader(List<String> cells) {
    if (cells.size() <= names.size()) {
      return Collections.max(indexes.values()) < cells.size();
    }
    return (CsvHeader.filled(cells).size() <= names.size() || cells.size() == header.cells().size())
        && !hasSplitNumber(cells);
  }

  /** Even an empty cell too many may have been pushed out by 1,234 without quotes. */
  private boolean hasSplitNumber(List<String> cells) {
    int at = indexes.getOrDefault(Column.AMOUNT, indexes.getOrDefault(Column.BALANCE, 0));
    String joined = cells.get(at) + header.delimiter() + cells.get(at + 1);
    return SPLIT_NUMBER.matcher(Text.trim(joined)).matches();
  }
}
