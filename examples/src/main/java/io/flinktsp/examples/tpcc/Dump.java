package io.flinktsp.examples.tpcc;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Row;

/**
 * Carries the rows of tables out of a job, into a {@link Database}. A read has one type, so each
 * row travels in a Flink {@link Row} that has a field for every table, of which one is set.
 */
final class Dump {
  static final TypeInformation<Row> TYPE =
      Types.ROW(
          Tables.all().stream()
              .map(table -> Types.TUPLE(table.keyType(), table.valueType()))
              .toArray(TypeInformation<?>[]::new));

  private Dump() {}

  static ConsistentRead<Row> of(List<Table<?, ?>> tables) {
    ConsistentRead<Row> read = ConsistentRead.scan("dump", TYPE);
    for (Table<?, ?> table : tables) {
      int field = Tables.all().indexOf(table);
      read =
          read.over(
              table,
              (key, value) -> {
                Row row = new Row(Mirror.ALL.size());
                row.setField(field, Tuple2.of(key, value));
                return row;
              });
    }
    return read;
  }

  /** Adds a reading's row to the database, and throws if the read has failed. */
  static void add(Reading<Row> reading, Database db) {
    if (reading.kind() == Reading.Kind.FAILED) {
      throw new IllegalStateException("The tables could not be read: " + reading.reason());
    }
    Row row = reading.value();
    for (int field = 0; row != null && field < row.getArity(); field++) {
      if (row.getField(field) instanceof Tuple2<?, ?> entry) {
        Mirror.ALL.get(field).addToMap(db, entry);
      }
    }
  }
}
