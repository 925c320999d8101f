package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.input.CsvDialect;
import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.InputException;
import io.flinktsp.examples.ledger.input.InvalidRow;
import io.flinktsp.examples.ledger.input.Lines;
import io.flinktsp.examples.ledger.input.Lines.Line;
import io.flinktsp.examples.ledger.input.Text;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows below a CSV header. */
record CsvLayout(Lines lines, CsvDialect dialect, List<String> header, Map<Field, Integer> fields)
    implements Layout {
  private static final int HEAD_LINES = 100;
  private static final int MAX_LINES_PER_ROW = 1000;

  /** Takes the first line with all the fields for the header, and skips what is above it. */
  static CsvLayout of(String file, Line first, Lines lines, FieldNames names) throws IOException {
    Line line = first;
    for (int count = 0; line != null && count < HEAD_LINES; count++, line = lines.nextNotBlank()) {
      for (CsvDialect dialect : CsvDialect.all()) {
        List<String> cells = headerCells(line, dialect);
        try {
          Map<Field, Integer> fields = names.findIn(cells);
          if (names.areAllIn(fields)) {
            return new CsvLayout(lines, dialect, cells, fields);
          }
        } catch (InvalidRow e) {
          throw new InputException(Text.place(file, line.number()) + ": " + e.getMessage());
        }
      }
    }
    throw new InputException(file + " has no header with " + names.advice());
  }

  @Override
  public @Nullable Line firstRow() throws IOException {
    return lines.nextNotBlank();
  }

  @Override
  public @Nullable Cells read(Line line) throws IOException, InvalidRow {
    List<String> cells = split(line);
    // Files that were joined with cat repeat their header.
    if (cells.equals(header) || cells.stream().allMatch(cell -> Text.trim(cell).isEmpty())) {
      return null;
    }
    // Even an empty cell too many may have been pushed out by 1,234 without quotes.
    if (cells.size() > header.size() || cells.size() <= Collections.max(fields.values())) {
      throw new InvalidRow(
          "the header has %d cells, but this row has %d".formatted(header.size(), cells.size()));
    }
    return Cells.of(cells, fields, /* isJsonNumber= */ false);
  }

  @Override
  public DecimalMark usualMark() {
    return dialect.delimiter() == ';' ? DecimalMark.COMMA : DecimalMark.POINT;
  }

  private List<String> split(Line first) throws IOException, InvalidRow {
    StringBuilder text = new StringBuilder(first.text());
    for (int count = 0; count < MAX_LINES_PER_ROW; count++) {
      List<String> cells = dialect.split(text.toString());
      if (cells != null) {
        return checkedForSwallowedRows(cells);
      }
      Line next = lines.next();
      if (next == null) {
        break;
      }
      text.append('\n').append(next.text());
    }
    throw new InvalidRow("a quote is opened but not closed");
  }

  /** Two stray quotes make valid CSV, in which the balances between them would be missing. */
  private List<String> checkedForSwallowedRows(List<String> cells) throws InvalidRow {
    for (String cell : cells) {
      long delimiters = cell.chars().filter(c -> c == dialect.delimiter()).count();
      if (cell.contains("\n") && delimiters >= header.size() - 1) {
        throw new InvalidRow("a quoted cell holds what looks like more rows. Check the quotes");
      }
    }
    return cells;
  }

  private static List<String> headerCells(Line line, CsvDialect dialect) {
    try {
      return Objects.requireNonNullElse(dialect.split(line.text()), List.of());
    } catch (InvalidRow notThisDialect) {
      return List.of();
    }
  }
}
