package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.Transfers.Holding;
import io.flinktsp.examples.ledger.input.Amount;
import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.DecimalMarkEvidence;
import io.flinktsp.examples.ledger.input.InputException;
import io.flinktsp.examples.ledger.input.InputFile;
import io.flinktsp.examples.ledger.input.InvalidRow;
import io.flinktsp.examples.ledger.input.Lines;
import io.flinktsp.examples.ledger.input.Lines.Line;
import io.flinktsp.examples.ledger.input.Text;
import io.flinktsp.savepoint.StoredRow;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A file of balances in which every row was found valid. Unlike a transfer, a balance that cannot
 * be read cannot be passed over: all that the account does later would be judged wrongly.
 *
 * @param mark the decimal mark of the amounts that could have either
 */
record BalanceFile(Source source, DecimalMark mark, long rows) implements Serializable {
  /** What a spreadsheet has under its rows. */
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?(totals?|sum):?");

  /** A file, and what the user said about it. */
  record Source(InputFile file, String charset, FieldNames names, @Nullable DecimalMark givenMark)
      implements Serializable {
    /** Visits each row, and returns the usual mark of the file's format. */
    private DecimalMark scan(Visitor visitor) throws IOException {
      try (Lines lines = new Lines(file, Charset.forName(charset))) {
        Layout layout = Layout.of(file.name(), lines, names);
        for (Line line = layout.firstRow(); line != null; line = lines.nextNotBlank()) {
          try {
            Cells cells = layout.read(line);
            if (cells != null) {
              visitor.visit(line.number(), cells, cells.magnitude(givenMark));
            }
          } catch (InvalidRow e) {
            throw new InputException(
                Text.place(file.name(), line.number()) + ": " + e.getMessage());
          }
        }
        return layout.usualMark();
      }
    }
  }

  private interface Visitor {
    void visit(long line, Cells cells, Amount magnitude);
  }

  /** Reads the file through, and throws at the first row that is invalid or ambiguous. */
  static BalanceFile checked(Source source) throws IOException {
    Survey survey = new Survey();
    DecimalMark usual = source.scan(survey);
    String name = source.file.name();
    if (TOTAL.matcher(survey.lastAccount).matches()) {
      throw new InputException(
          "%s ends with a row named %s. Remove it, or if that is an account, move it up"
              .formatted(name, Text.quote(survey.lastAccount)));
    }
    return new BalanceFile(source, survey.marks.settle(name, usual), survey.rows);
  }

  void read(Collector<StoredRow<Holding, BigDecimal>> out) throws IOException {
    AtomicLong count = new AtomicLong();
    source.scan(
        (line, cells, magnitude) -> {
          BigDecimal value = magnitude.value(mark);
          Holding holding = new Holding(cells.account(), cells.asset());
          out.collect(StoredRow.of(holding, cells.isNegative() ? value.negate() : value));
          count.incrementAndGet();
        });
    if (count.get() != rows) {
      throw new InputException(source.file.name() + " changed while it was being loaded");
    }
  }

  private static final class Survey implements Visitor {
    final DecimalMarkEvidence marks = new DecimalMarkEvidence();
    String lastAccount = "";
    long rows;

    @Override
    public void visit(long line, Cells cells, Amount magnitude) {
      if (!cells.isJsonNumber()) {
        marks.add(line, magnitude);
      }
      lastAccount = cells.account();
      rows++;
    }
  }
}
