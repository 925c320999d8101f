package io.flinktsp.examples.ledger.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvReader.CsvReaderBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits text into cells at one delimiter. The parser gets one row at a time, so that a broken
 * quote cannot take the rest of the file with it.
 */
public final class CsvDialect {
  private static final String END = "end";

  private final char delimiter;
  private final CsvReaderBuilder parser;

  private CsvDialect(char delimiter) {
    this.delimiter = delimiter;
    this.parser = CsvReader.builder().fieldSeparator(delimiter).trimWhitespacesAroundQuotes(true);
  }

  /** Returns a dialect for each usual delimiter, the comma first. */
  public static List<CsvDialect> all() {
    return Stream.of(',', ';', '\t', '|').map(CsvDialect::new).toList();
  }

  /** Returns the character between cells. */
  public char delimiter() {
    return delimiter;
  }

  /** Returns the cells, or null if the text ends inside quotes. */
  public @Nullable List<String> split(String text) throws InvalidRow {
    try {
      // The parser does not report an open quote, but one would swallow this extra cell.
      List<String> cells = parser.ofSingleCsvRecord(text + delimiter + END).getFields();
      int last = cells.size() - 1;
      return cells.get(last).equals(END) ? cells.subList(0, last) : null;
    } catch (CsvParseException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new InvalidRow("not valid CSV: " + cause.getMessage());
    }
  }
}
