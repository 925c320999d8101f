package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.run.Value;
import java.util.Collection;
import java.util.Comparator;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;

/** A compiled expression with its type, and the most that its value depends on. */
record Typed(Value value, LogicalType type, Reach reach) {
  /** What an expression may depend on. Each takes in those before it. */
  enum Reach {
    /** The parameters and the time, which pre-process has too. */
    EVENT,
    /** What earlier statements have read. */
    STATE,
    /** The row that a statement is looking at. */
    ROW;

    static Reach ofAll(Collection<Typed> inputs) {
      return inputs.stream().map(Typed::reach).max(Comparator.naturalOrder()).orElse(EVENT);
    }
  }

  static final Typed NULL = new Typed(Value.constant(null), new NullType(), Reach.EVENT);

  boolean isNull() {
    return type instanceof NullType;
  }

  /** Returns an expression that is made from this one alone. */
  Typed map(Value mapped, LogicalType mappedType) {
    return new Typed(mapped, mappedType, reach);
  }
}
