package io.flinktsp.examples.ledger.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.flinktsp.examples.ledger.input.Lines.Line;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Has FastCSV read a file's lines, and gives those back that a stray quote has swallowed. */
final class CsvRecords {
  private static final int MAX_LINES_PER_RECORD = 10_000;

  private final Lines lines;
  private final char delimiter;

  /** The lines of the last record. */
  private final List<Line> taken = new ArrayList<>();

  private @Nullable Iterator<CsvRecord> records;
  private boolean ranOut;

  CsvRecords(Lines lines, char delimiter) {
    this.lines = lines;
    this.delimiter = delimiter;
  }

  static CsvReader.CsvReaderBuilder parser(char delimiter) {
    return CsvReader.builder()
        .fieldSeparator(delimiter)
        .trimWhitespacesAroundQuotes(true)
        .skipEmptyLines(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
  }

  /** Returns the cells of the next record, or null at the end. */
  @Nullable List<String> next() throws InvalidRow {
    taken.clear();
    if (records == null) {
      ranOut = false;
      records = parser(delimiter).ofCsvRecord(new LineByLine()).iterator();
    }
    try {
      List<String> cells = records.hasNext() ? records.next().getFields() : null;
      if (cells != null && ranOut) {
        throw openQuote();
      }
      return cells;
    } catch (CsvParseException e) {
      records = null;
      throw taken.size() > 1
          ? openQuote()
          : new InvalidRow(
              "not valid CSV: " + Objects.requireNonNullElse(e.getCause(), e).getMessage());
    }
  }

  long firstLine() {
    return taken.get(0).number();
  }

  long lastLine() {
    return taken.get(taken.size() - 1).number();
  }

  /** Ends the last record with its first line, so that the others are read again. */
  InvalidRow openQuote() {
    lines.putBack(taken.subList(1, taken.size()));
    records = null;
    return new InvalidRow("a quote is opened but not closed");
  }

  /** Keeps the parser from reading beyond a record. */
  private final class LineByLine extends Reader {
    private Reader rest = Reader.nullReader();

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      int count = rest.read(buffer, offset, length);
      if (count >= 0) {
        return count;
      }
      Line line = taken.size() < MAX_LINES_PER_RECORD ? lines.next() : null;
      if (line == null) {
        ranOut = true;
        return -1;
      }
      taken.add(line);
      rest = new StringReader(line.text() + "\n");
      return rest.read(buffer, offset, length);
    }

    @Override
    public void close() {}
  }
}
