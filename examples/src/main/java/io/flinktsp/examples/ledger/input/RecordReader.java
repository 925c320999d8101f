package io.flinktsp.examples.ledger.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Makes an entry of a topic's record, which is one JSON object. There is no survey to settle what a
 * record leaves open, so such a record is invalid.
 */
public record RecordReader(String topic, ReadOptions options) implements Serializable {
  /** Far below what a broker takes, so that an outcome which repeats the id always fits. */
  private static final int MAX_BYTES = 64 * 1024;

  /** Returns the entry, valid or not. */
  public Entry read(int partition, long offset, byte @Nullable [] value) throws IOException {
    Row row = new Row(offset);
    if (value == null) {
      row.reject("the record has no value");
    } else if (value.length > MAX_BYTES) {
      row.reject("the record has " + value.length + " bytes, but may have " + MAX_BYTES);
    } else {
      new JsonParsing(options.columns()).parse(new String(value, UTF_8), row);
    }
    String id =
        row.get(Column.ID).isEmpty() ? topic + ":" + partition + ":" + offset : row.get(Column.ID);
    try {
      Row.Values values = row.parse(options);
      checkSettled(row, values);
      // A partition's records of one time keep their order by arrival.
      return Entry.valid(offset, id, row, values, DecimalMark.POINT, partition, new Batches());
    } catch (InvalidRow e) {
      String place = topic + ", partition " + partition + ", offset " + offset;
      return Entry.invalid(offset, id, place + ": " + e.getMessage());
    }
  }

  private void checkSettled(Row row, Row.Values values) throws InvalidRow {
    if (!row.get(Column.BATCH).isEmpty() && !options.columns().isNamed(Column.BATCH)) {
      throw new InvalidRow(Column.BATCH, row.get(Column.BATCH), "needs --columns batch=batch");
    }
    if (values.time().kind() == Time.Kind.NUMBER) {
      throw new InvalidRow(Column.TIME, row.get(Column.TIME), "has no unit. See --time-unit");
    }
    Amount amount = values.amount();
    if (amount.isAmbiguous() && amount.text().contains(",")) {
      throw new InvalidRow(Column.AMOUNT, amount.text(), "is ambiguous. See --decimal-mark");
    }
  }
}
