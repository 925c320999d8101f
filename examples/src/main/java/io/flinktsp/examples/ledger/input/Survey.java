package io.flinktsp.examples.ledger.input;

import io.flinktsp.examples.ledger.input.Input.Part;
import io.flinktsp.examples.ledger.input.Time.Kind;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;

/** The first pass over the files. It finds every reason not to run before anything is written. */
public final class Survey {
  /** How databases and data frames write an empty cell. Any of them could also be a name. */
  private static final Set<String> NULL_WORDS =
      Set.of("NULL", "null", "\\N", "None", "NA", "N/A", "n/a", "NaN", "nan", "-");

  private final ReadOptions options;
  private final LongConsumer progress;
  private final TimeFloors floors = new TimeFloors();
  private final Batches batches = new Batches();
  private final Map<Kind, String> firstTimeOfKind = new EnumMap<>(Kind.class);
  private final List<String> notes = new ArrayList<>();
  private long position;
  private boolean notedNullWord;

  private Survey(ReadOptions options, LongConsumer progress) {
    this.options = options;
    this.progress = progress;
  }

  /**
   * Reads the files through.
   *
   * @param progress is told the number of rows so far, after each row
   * @throws InputException if a file lacks a column or is ambiguous
   */
  public static Input of(List<InputFile> files, ReadOptions options, LongConsumer progress)
      throws IOException {
    Survey survey = new Survey(options, progress);
    List<Part> parts = new ArrayList<>();
    for (InputFile file : files) {
      parts.add(survey.read(file));
    }
    survey.checkTimesCompare();
    survey.floors.seal();
    return new Input(parts, options, survey.floors, survey.batches, survey.notes);
  }

  private Part read(InputFile file) throws IOException {
    Charset charset = Encoding.of(file, options.encoding(), notes::add);
    try (Lines lines = new Lines(file, charset)) {
      Rows rows = Rows.of(file.name(), lines, options.columns());
      DecimalMarkEvidence marks = new DecimalMarkEvidence();
      long start = position;
      for (Row row = rows.next(); row != null; row = rows.next()) {
        add(file, row, marks);
        progress.accept(++position);
      }
      notes.addAll(rows.finish());
      DecimalMark mark = marks.settle(file.name(), rows.usualMark());
      return new Part(file, charset.name(), mark, position - start);
    }
  }

  private void add(InputFile file, Row row, DecimalMarkEvidence marks) {
    Row.Values values;
    try {
      values = row.parse(options);
    } catch (InvalidRow reportedByTheJob) {
      batches.addInvalid(row, Text.place(file.name(), row.line()), options);
      return;
    }
    batches.addValid(row);
    floors.add(position, values.time().timestamp());
    if (!row.amountIsJsonNumber()) {
      marks.add(row.line(), values.amount());
    }
    noteNullWord(file, row, row.get(Column.FROM));
    noteNullWord(file, row, row.get(Column.TO));
    firstTimeOfKind.computeIfAbsent(
        values.time().kind(),
        kind ->
            Text.quote(row.get(Column.TIME)) + " (" + Text.place(file.name(), row.line()) + ")");
  }

  private void noteNullWord(InputFile file, Row row, String account) {
    if (!notedNullWord && NULL_WORDS.contains(account)) {
      notedNullWord = true;
      notes.add(
          "%s: %s is read as an account. For a deposit or a withdrawal, leave the cell empty"
              .formatted(Text.place(file.name(), row.line()), Text.quote(account)));
    }
  }

  private void checkTimesCompare() {
    String number = firstTimeOfKind.get(Kind.NUMBER);
    String instant = firstTimeOfKind.get(Kind.INSTANT);
    String local = firstTimeOfKind.get(Kind.LOCAL);
    if (number != null && (instant != null || local != null)) {
      throw new InputException(
          ("the times %s and %s cannot be compared."
                  + " Say what the numbers count since 1970 with --time-unit s, ms, us or ns")
              .formatted(number, instant != null ? instant : local));
    }
    if (instant != null && local != null) {
      notes.add("times with no offset, such as " + local + ", are read as UTC");
    }
  }
}
