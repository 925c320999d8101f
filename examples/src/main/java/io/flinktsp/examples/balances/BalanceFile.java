package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.Transfers.Holding;
import io.flinktsp.examples.ledger.input.Amount;
import io.flinktsp.examples.ledger.input.Column;
import io.flinktsp.examples.ledger.input.ColumnNames;
import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.DecimalMarkEvidence;
import io.flinktsp.examples.ledger.input.InputException;
import io.flinktsp.examples.ledger.input.InputFile;
import io.flinktsp.examples.ledger.input.InvalidRow;
import io.flinktsp.examples.ledger.input.Lines;
import io.flinktsp.examples.ledger.input.Row;
import io.flinktsp.examples.ledger.input.Rows;
import io.flinktsp.examples.ledger.input.Text;
import io.flinktsp.savepoint.StoredRow;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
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

  /** Accountants also write (5) and 5-. */
  private static final Pattern NEGATIVE =
      Pattern.compile("-([\\d.,].*)|\\(([\\d.,].*)\\)|([\\d.,].*)-");

  /** A file, and what the user said about it. */
  record Source(InputFile file, String charset, ColumnNames names, @Nullable DecimalMark givenMark)
      implements Serializable {
    /** Visits each row, and returns the usual mark of the file's format. */
    private DecimalMark scan(Visitor visitor) throws IOException {
      try (Lines lines = new Lines(file, Charset.forName(charset))) {
        Rows rows = Rows.of(file.name(), lines, names);
        for (Row row = rows.next(); row != null; row = rows.next()) {
          try {
            show(row, visitor);
          } catch (InvalidRow e) {
            throw new InputException(Text.place(file.name(), row.line()) + ": " + e.getMessage());
          }
        }
        List<String> doubts = rows.finish();
        if (!doubts.isEmpty()) {
          throw new InputException(doubts.get(0));
        }
        return rows.usualMark();
      }
    }

    private void show(Row row, Visitor visitor) throws InvalidRow {
      row.check();
      for (Column column : Column.OF_BALANCES) {
        if (!row.has(column) && names.isRequired(column)) {
          throw new InvalidRow("it lacks the " + column + ". Give other names with --columns");
        }
      }
      Holding holding = new Holding(row.require(Column.ACCOUNT), row.get(Column.ASSET));
      String text = Text.narrow(row.require(Column.BALANCE)).replace('\u2212', '-');
      Matcher negative = NEGATIVE.matcher(text);
      boolean isNegative = negative.matches();
      Amount magnitude =
          Amount.parse(
              isNegative ? negative.replaceFirst("$1$2$3") : text,
              row.amountIsJsonNumber() ? DecimalMark.POINT : givenMark);
      visitor.visit(row, holding, magnitude, isNegative);
    }
  }

  private interface Visitor {
    void visit(Row row, Holding holding, Amount magnitude, boolean isNegative);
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
        (row, holding, magnitude, isNegative) -> {
          BigDecimal value = magnitude.value(mark);
          out.collect(StoredRow.of(holding, isNegative ? value.negate() : value));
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
    public void visit(Row row, Holding holding, Amount magnitude, boolean isNegative) {
      if (!row.amountIsJsonNumber()) {
        marks.add(row.line(), magnitude);
      }
      lastAccount = holding.account();
      rows++;
    }
  }
}
