package io.flinktsp.examples.ledger.input;

import io.flinktsp.examples.ledger.input.Input.Part;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.NoSuchFileException;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.jspecify.annotations.Nullable;

/**
 * Returns the entry at each position of the input. Flink's sequence source counts the positions and
 * checkpoints the count, so this needs no state: after a restore it reads up to where it is asked.
 */
public final class EntryReader implements GeneratorFunction<Long, Entry> {
  private static final long serialVersionUID = 1L;

  private final Input input;
  private final long end;
  private transient @Nullable Cursor cursor;

  /** Makes a reader for the positions up to {@link Input#rows}, where the end is. */
  public EntryReader(Input input) {
    this.input = input;
    this.end = input.rows();
  }

  @Override
  public Entry map(Long position) throws IOException {
    if (position == end) {
      return Entry.end(position);
    }
    if (cursor == null || position < cursor.next || position >= cursor.end) {
      close();
      cursor = openFileWith(position);
    }
    return toEntry(position, cursor.part, cursor.readUpTo(position));
  }

  @Override
  public void close() throws IOException {
    if (cursor != null) {
      cursor.lines.close();
      cursor = null;
    }
  }

  private Cursor openFileWith(long position) throws IOException {
    long start = 0;
    for (Part part : input.parts()) {
      if (position < start + part.rows()) {
        return new Cursor(part, start, input.options().columns());
      }
      start += part.rows();
    }
    throw new InputException("the input has " + start + " rows, but the job is at " + position);
  }

  private Entry toEntry(long position, Part part, Row row) {
    String file = part.file().name();
    String id = row.get(Column.ID).isEmpty() ? file + ":" + row.line() : row.get(Column.ID);
    try {
      return Entry.valid(
          position, id, row, row.parse(input.options()), part.mark(), position, input.batches());
    } catch (InvalidRow e) {
      return Entry.invalid(position, id, Text.place(file, row.line()) + ": " + e.getMessage());
    }
  }

  /** An open file, and the position of its next row. */
  private static final class Cursor {
    final Part part;
    final Lines lines;
    final Rows rows;
    final long end;
    long next;

    Cursor(Part part, long start, ColumnNames names) throws IOException {
      this.part = part;
      this.next = start;
      this.end = start + part.rows();
      try {
        lines = new Lines(part.file(), Charset.forName(part.charset()));
      } catch (NoSuchFileException e) {
        throw new InputException(e.getFile() + " is gone, or the TaskManager cannot see it");
      }
      try {
        rows = Rows.of(part.file().name(), lines, names);
      } catch (IOException | RuntimeException e) {
        lines.close();
        throw e;
      }
    }

    Row readUpTo(long position) throws IOException {
      while (true) {
        Row row = rows.next();
        if (row == null) {
          throw new InputException(part.file().name() + " changed while the ledger was running");
        }
        if (next++ == position) {
          return row;
        }
      }
    }
  }
}
