package io.flinktsp.examples.ledger.input;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The text of one row, by column. Its reader fills it in. */
public final class Row {
  /** The cells that have a syntax. */
  record Values(Time time, Amount amount) {}

  private final long line;
  private final Map<Column, String> cells = new EnumMap<>(Column.class);
  private boolean amountIsJsonNumber;
  private @Nullable String problem;

  Row(long line) {
    this.line = line;
  }

  /** Returns the line on which the row starts. */
  public long line() {
    return line;
  }

  /** Returns a cell's text, which is empty if the row has no such cell. */
  public String get(Column column) {
    return cells.getOrDefault(column, "");
  }

  void set(Column column, String text) {
    cells.put(column, Text.trim(text));
    if (text.indexOf(Encoding.UNREADABLE) >= 0) {
      reject(
          column + " " + Text.quote(text) + " has bytes that the file's encoding does not allow");
    }
  }

  /** Takes a number from JSON, whose decimal mark is a point whatever the strings around it use. */
  void setNumber(Column column, String text) {
    set(column, text);
    amountIsJsonNumber |= column == Column.AMOUNT || column == Column.BALANCE;
  }

  /** Tells whether the amount or the balance has a decimal point whatever the file uses. */
  public boolean amountIsJsonNumber() {
    return amountIsJsonNumber;
  }

  /** Makes the row invalid. The first problem stands. */
  Row reject(String problem) {
    if (this.problem == null) {
      this.problem = problem;
    }
    return this;
  }

  /** Throws if the row could not be read. */
  public void check() throws InvalidRow {
    if (problem != null) {
      throw new InvalidRow(problem);
    }
  }

  /** Tells whether the row has a cell, if only an empty one. */
  public boolean has(Column column) {
    return cells.containsKey(column);
  }

  /** Returns a cell's text, which must not be empty. */
  public String require(Column column) throws InvalidRow {
    if (get(column).isEmpty()) {
      throw new InvalidRow(column + " is empty");
    }
    return get(column);
  }

  Values parse(ReadOptions options) throws InvalidRow {
    check();
    Time time = Time.parse(Text.narrow(require(Column.TIME)), options.timeUnit());
    DecimalMark mark = amountIsJsonNumber ? DecimalMark.POINT : options.decimalMark();
    Amount amount = Amount.parse(Text.narrow(require(Column.AMOUNT)), mark);
    if (get(Column.FROM).isEmpty() && get(Column.TO).isEmpty()) {
      throw new InvalidRow("from and to are both empty");
    }
    return new Values(time, amount);
  }

  @Nullable Time timeIfReadable(ReadOptions options) {
    try {
      return Time.parse(Text.narrow(require(Column.TIME)), options.timeUnit());
    } catch (InvalidRow e) {
      return null;
    }
  }
}
