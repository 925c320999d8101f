package io.flinktsp.examples.ledger.input;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file's numbered lines, which a reader can put back after looking ahead. */
public final class Lines implements Closeable {
  /** A line without its ending. Numbers start at 1. */
  record Line(long number, String text) {
    boolean isBlank() {
      return Text.trim(text).isEmpty();
    }

    boolean startsWith(String prefix) {
      return Text.trim(text).startsWith(prefix);
    }
  }

  private final BufferedReader reader;
  private final Deque<Line> putBack = new ArrayDeque<>();
  private long count;

  /** Opens the file. */
  public Lines(InputFile file, Charset charset) throws IOException {
    reader = new BufferedReader(new InputStreamReader(file.open(), charset));
  }

  /** Returns the next line, or null at the end. */
  @Nullable Line next() throws IOException {
    if (!putBack.isEmpty()) {
      return putBack.removeFirst();
    }
    String text = reader.readLine();
    if (text == null) {
      return null;
    }
    // Files that were joined with cat have byte-order marks in the middle too.
    return new Line(++count, text.startsWith("\uFEFF") ? text.substring(1) : text);
  }

  /** Returns the next line with anything visible on it, or null at the end. */
  @Nullable Line nextNotBlank() throws IOException {
    Line line = next();
    while (line != null && line.isBlank()) {
      line = next();
    }
    return line;
  }

  /** Takes up to {@code limit} lines that are not blank, and leaves them to be read again. */
  List<Line> peek(int limit) throws IOException {
    List<Line> taken = new ArrayList<>();
    List<Line> notBlank = new ArrayList<>();
    while (notBlank.size() < limit) {
      Line line = next();
      if (line == null) {
        break;
      }
      taken.add(line);
      if (!line.isBlank()) {
        notBlank.add(line);
      }
    }
    putBack(taken);
    return notBlank;
  }

  void putBack(List<Line> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      putBack.addFirst(lines.get(i));
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
