package io.flinktsp.examples.ledger.input;

import io.flinktsp.examples.ledger.input.Lines.Line;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The rows of one file, in either format. */
public interface Rows {
  /** How far down a header may be. */
  int HEAD_LINES = 100;

  /** Returns the next row, valid or not, or null at the end. */
  @Nullable Row next() throws IOException;

  /** Returns the decimal mark that files like this one tend to have. */
  DecimalMark usualMark();

  /**
   * Checks what is known only after the last row.
   *
   * @return what the user should know about how the file was read
   */
  List<String> finish();

  /** Tells the format from the first lines, since a file's extension often says nothing. */
  static Rows of(String file, Lines lines, ColumnNames names) throws IOException {
    List<Line> head = lines.peek(HEAD_LINES);
    if (head.isEmpty()) {
      if (file.toLowerCase(Locale.ROOT).matches("(?s).*\\.(jsonl|ndjson)")) {
        return new JsonRows(file, lines, names);
      }
      throw new InputException(file + " is empty: it has not even a header");
    }
    Line first = head.get(0);
    CsvHeader header = CsvHeader.bestOf(head, names);
    if (!first.startsWith("{\"") && names.missingFrom(header.columns()).isEmpty()) {
      return new CsvRows(file, lines, header);
    }
    if (head.stream().anyMatch(line -> line.text().contains("\0"))) {
      throw new InputException(
          file
              + " is not plain text. Save a spreadsheet as CSV, unpack an archive, or give --encoding");
    }
    String start = Text.trim(first.text());
    if (start.matches("(?s)[\\[{]|\\[\\s*\\{.*")) {
      throw new InputException(
          file + " is a JSON document, but JSON Lines are needed: one object on each line");
    }
    if (head.stream().anyMatch(line -> line.startsWith("{"))) {
      return new JsonRows(file, lines, names);
    }
    throw names.missingError(file, names.missingFrom(header.columns()), header.names());
  }
}
