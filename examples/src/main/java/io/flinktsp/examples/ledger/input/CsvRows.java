package io.flinktsp.examples.ledger.input;

import io.flinktsp.examples.ledger.input.Lines.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows below a CSV header. */
final class CsvRows implements Rows {
  private static final int MAX_LINES_PER_ROW = 10_000;
  private static final String OPEN_QUOTE = "a quote is opened but not closed";
  private static final Pattern SPLIT_NUMBER = Pattern.compile("[\\d.]+,\\d[\\d.]*");

  private final String file;
  private final Lines lines;
  private final CsvHeader header;
  private final List<String> notes = new ArrayList<>();

  CsvRows(String file, Lines lines, CsvHeader header) throws IOException {
    if (header.repeated() != null) {
      throw new InputException(
          "%s: the header has two columns for %s"
              .formatted(Text.place(file, header.line()), header.repeated()));
    }
    this.file = file;
    this.lines = lines;
    this.header = header;
    Line line = lines.next();
    while (line != null && line.number() < header.line()) {
      line = lines.next();
    }
  }

  @Override
  public @Nullable Row next() throws IOException {
    for (Line line = lines.nextNotBlank(); line != null; line = lines.nextNotBlank()) {
      try {
        List<String> cells = header.dialect().split(line.text());
        if (cells == null) {
          cells = splitWithNextLines(line);
        }
        List<String> filled = cells.subList(0, CsvHeader.width(cells));
        // Files that were joined with cat repeat their header.
        if (!filled.isEmpty() && !filled.equals(header.cells())) {
          return toRow(line, cells);
        }
      } catch (InvalidRow e) {
        return new Row(line.number()).reject(String.valueOf(e.getMessage()));
      }
    }
    return null;
  }

  @Override
  public DecimalMark usualMark() {
    return header.dialect().delimiter() == ';' ? DecimalMark.COMMA : DecimalMark.POINT;
  }

  @Override
  public List<String> finish() {
    return notes;
  }

  /** Reads on to the closing quote. If there is none, the lines after the first are rows again. */
  private List<String> splitWithNextLines(Line first) throws IOException, InvalidRow {
    List<Line> taken = new ArrayList<>();
    try {
      StringBuilder text = new StringBuilder(first.text());
      while (taken.size() < MAX_LINES_PER_ROW) {
        Line line = lines.next();
        if (line == null) {
          break;
        }
        taken.add(line);
        text.append('\n').append(line.text());
        boolean mayClose = line.text().replace("\"\"", "").contains("\"");
        List<String> cells = mayClose ? header.dialect().split(text.toString()) : null;
        if (cells != null) {
          checkForSwallowedRows(cells, first, line);
          return cells;
        }
      }
      throw new InvalidRow(OPEN_QUOTE);
    } catch (InvalidRow e) {
      lines.putBack(taken);
      throw new InvalidRow(OPEN_QUOTE);
    }
  }

  /** Two stray quotes make valid CSV, with all the rows between them in one cell. */
  private void checkForSwallowedRows(List<String> cells, Line first, Line last) throws InvalidRow {
    int width = header.cells().size();
    if (!fitsHeader(cells)) {
      throw new InvalidRow(OPEN_QUOTE);
    }
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      long delimiters = cell.chars().filter(c -> c == header.dialect().delimiter()).count();
      if (!cell.contains("\n") || delimiters < width - 1) {
        continue;
      }
      if (header.indexes().containsValue(i)) {
        throw new InvalidRow(OPEN_QUOTE);
      }
      // A memo may hold anything, and what it holds must never move money.
      if (notes.isEmpty()) {
        notes.add(
            "%s: a quoted cell runs on to line %s. If those lines are rows, fix the quotes"
                .formatted(Text.place(file, first.number()), last.number()));
      }
    }
  }

  private Row toRow(Line line, List<String> cells) {
    Row row = new Row(line.number());
    if (!fitsHeader(cells)) {
      row.reject(
          "the header has " + header.cells().size() + " cells, but this row has " + cells.size());
    }
    header
        .indexes()
        .forEach((column, index) -> row.set(column, index < cells.size() ? cells.get(index) : ""));
    return row;
  }

  /** A row may lack cells that the ledger ignores, and may have empty ones to spare. */
  private boolean fitsHeader(List<String> cells) {
    int width = header.cells().size();
    if (cells.size() > width) {
      return CsvHeader.width(cells) <= width && !hasSplitAmount(cells);
    }
    return cells.size() == width || Collections.max(header.indexes().values()) < cells.size();
  }

  /** An empty cell too many is harmless, unless 1,234 without quotes has pushed it out. */
  private boolean hasSplitAmount(List<String> cells) {
    int amount = header.indexes().getOrDefault(Column.AMOUNT, 0);
    String joined = cells.get(amount) + header.dialect().delimiter() + cells.get(amount + 1);
    return SPLIT_NUMBER.matcher(Text.trim(joined)).matches();
  }
}
