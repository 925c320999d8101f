package io.flinktsp.internal.sql.run;

import io.flinktsp.api.Transaction;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.syntax.Statement;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A compiled statement. */
public sealed interface Instruction extends Serializable {
  /** Runs it, and tells whether the body goes on. */
  boolean run(Frame frame, Transaction tx);

  static boolean runAll(List<Instruction> instructions, Frame frame, Transaction tx) {
    for (int at = 0; at < instructions.size(); at++) {
      if (!instructions.get(at).run(frame, tx)) {
        return false;
      }
    }
    return true;
  }

  /** Sets a variable. No other instruction of the same branch sets that one. */
  record Assign(int variable, Value value) implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      apply(frame);
      return true;
    }

    void apply(Frame frame) {
      frame.variables[variable] = value.of(frame);
    }
  }

  /** Sets variables from the one row that is found. With no row they stay NULL. */
  record SelectRow(Selection selection, List<Assign> targets, String place) implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      var rows = selection.rows(frame, tx, 2);
      if (rows.size() > 1) {
        throw new IllegalStateException(
            "The SELECT at "
                + place
                + " found more than one row. Give it a LIMIT 1, or aggregate.");
      }
      if (!rows.isEmpty()) {
        frame.row = rows.get(0).getValue();
        targets.forEach(target -> target.apply(frame));
      }
      frame.rowCount = rows.size();
      return true;
    }
  }

  /** Sets variables from aggregates of all rows that are found. */
  record SelectAggregates(Selection selection, List<Aggregate> aggregates, List<Assign> targets)
      implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      var rows = selection.rows(frame, tx, Long.MAX_VALUE);
      aggregates.forEach(each -> frame.variables[each.variable()] = each.over(rows, frame));
      targets.forEach(target -> target.apply(frame));
      frame.rowCount = rows.size();
      return true;
    }
  }

  /** New values for some columns of a row. All are computed from the row as it was. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Edit(int[] columns, List<Value> values) implements Serializable {
    /** Writes the frame's row with these values, and tells whether the body goes on. */
    boolean write(StateTable table, Object key, Frame frame, Transaction tx) {
      @Nullable Object[] edited = frame.row.toArray();
      for (int at = 0; at < columns.length; at++) {
        edited[columns[at]] = values.get(at).of(frame);
      }
      SqlRow row = new SqlRow(edited);
      if (table.rejectsNulls(row, tx)) {
        return false;
      }
      tx.put(table.table(), key, row);
      return true;
    }
  }

  /** {@code UPDATE}. */
  record UpdateRows(StateTable table, Selection selection, Edit edit) implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      var rows = selection.rows(frame, tx, Long.MAX_VALUE);
      for (Map.Entry<Object, SqlRow> row : rows) {
        frame.row = row.getValue();
        if (!edit.write(table, row.getKey(), frame, tx)) {
          return false;
        }
      }
      frame.rowCount = rows.size();
      return true;
    }
  }

  /** {@code DELETE}. */
  record DeleteRows(StateTable table, Selection selection) implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      var rows = selection.rows(frame, tx, Long.MAX_VALUE);
      rows.forEach(row -> tx.delete(table.table(), row.getKey()));
      frame.rowCount = rows.size();
      return true;
    }
  }

  /**
   * {@code INSERT} and {@code UPSERT}.
   *
   * @param rows each with a value for every column
   * @param edit for a row that exists, if that is to be updated
   * @param condition for that update
   */
  record InsertRows(
      StateTable table,
      List<List<Value>> rows,
      Statement.OnConflict.Action onConflict,
      Edit edit,
      Value condition)
      implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      long written = 0;
      for (List<Value> values : rows) {
        SqlRow row = new SqlRow(Value.allOf(values, frame));
        if (table.rejectsNulls(row, tx)) {
          return false;
        }
        Object key = table.keyOf(row);
        Optional<SqlRow> existing =
            onConflict == Statement.OnConflict.Action.REPLACE
                ? Optional.empty()
                : tx.find(table.table(), key);
        if (existing.isEmpty()) {
          tx.put(table.table(), key, row);
          written++;
        } else if (onConflict == Statement.OnConflict.Action.REJECT) {
          tx.abort("duplicate key in " + table.name());
          return false;
        } else if (onConflict == Statement.OnConflict.Action.UPDATE) {
          frame.row = existing.get();
          frame.excluded = row;
          if (condition.holds(frame)) {
            if (!edit.write(table, key, frame, tx)) {
              return false;
            }
            written++;
          }
        }
      }
      frame.rowCount = written;
      return true;
    }
  }

  /** {@code IF}. */
  record Branch(Value condition, List<Instruction> then, List<Instruction> otherwise)
      implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      return runAll(condition.holds(frame) ? then : otherwise, frame, tx);
    }
  }

  /** {@code ASSERT}. */
  record Require(Value condition, String reason) implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      boolean holds = condition.holds(frame);
      if (!holds) {
        tx.abort(reason);
      }
      return holds;
    }
  }

  /** {@code RETURN}, with a value for every result column. */
  record Finish(List<Value> results) implements Instruction {
    @Override
    public boolean run(Frame frame, Transaction tx) {
      frame.result = new SqlRow(Value.allOf(results, frame));
      return false;
    }
  }
}
