package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.InputException;
import io.flinktsp.examples.ledger.input.InvalidRow;
import io.flinktsp.examples.ledger.input.Lines;
import io.flinktsp.examples.ledger.input.Lines.Line;
import io.flinktsp.examples.ledger.input.Text;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** How one file's lines make balances. */
interface Layout {
  /** Returns the first line that may be a row. Called once. */
  @Nullable Line firstRow() throws IOException;

  /** Reads the row that starts at a line. Returns null if it is empty or a header. */
  @Nullable Cells read(Line line) throws IOException, InvalidRow;

  /** Returns the decimal mark that files like this one tend to have. */
  DecimalMark usualMark();

  /** Tells the format from the first line. */
  static Layout of(String file, Lines lines, FieldNames names) throws IOException {
    Line first = lines.nextNotBlank();
    if (first == null) {
      throw new InputException(file + " is empty");
    }
    String start = Text.trim(first.text());
    if (start.matches("(?s)[\\[{]|\\[\\s*\\{.*")) {
      throw new InputException(
          file + " is a JSON document, but JSON Lines are needed: one object on each line");
    }
    return start.startsWith("{")
        ? new JsonLayout(first, names)
        : CsvLayout.of(file, first, lines, names);
  }
}
