package io.flinktsp.internal.sql.run;

import io.flinktsp.api.Keys;
import io.flinktsp.api.PreProcess;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.sql.row.SqlRow;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Declares all that a body may use, in whichever branch.
 *
 * <p>A key that cannot be computed is left out. The body may never get to it, and if it does, it
 * meets the same exception before it needs the row.
 *
 * @param assignments those of the variables that depend on nothing but the parameters
 */
public record BodyPreProcess(
    List<Instruction.Assign> assignments, int variables, List<Use> uses, OrderKey orderKey)
    implements PreProcess<SqlRow> {
  /** Rows, or partitions, of a table. */
  public record Use(StateTable table, KeyTerms terms, boolean isPartition, boolean writes)
      implements Serializable {
    /** Leaves out each use that another one covers. */
    public static List<Use> withoutRepeats(List<Use> uses) {
      Set<Use> all = new LinkedHashSet<>(uses);
      return all.stream()
          .filter(
              use ->
                  use.writes || !all.contains(new Use(use.table, use.terms, use.isPartition, true)))
          .toList();
    }

    void declare(@Nullable Object[] parts, Keys keys) {
      if (!isPartition) {
        Object key = table.keyOf(parts);
        if (writes) {
          keys.write(table.table(), key);
        } else {
          keys.read(table.table(), key);
        }
      } else if (writes) {
        keys.writePartition(table.table(), parts);
      } else {
        keys.readPartition(table.table(), parts);
      }
    }
  }

  /** The option {@code order-by}, as a {@code BIGINT}. */
  public record OrderKey(Value value) implements TransactionFunction.OrderKey<SqlRow> {
    @Override
    public long of(SqlRow event) {
      if (!(value.of(new Frame(event, 0, 0)) instanceof Long key)) {
        throw new IllegalArgumentException("The order key is NULL");
      }
      return key;
    }
  }

  @Override
  public void declare(SqlRow event, Keys keys) {
    keys.orderBy(orderKey.of(event));
    Frame frame = new Frame(event, keys.timestamp(), variables);
    for (Instruction.Assign assignment : assignments) {
      frame.variables[assignment.variable()] = unlessThrown(() -> assignment.value().of(frame));
    }
    for (Use use : uses) {
      List<@Nullable Object[]> found = unlessThrown(() -> use.terms.combinations(frame));
      if (found != null) {
        found.forEach(parts -> use.declare(parts, keys));
      }
    }
  }

  private static <T> @Nullable T unlessThrown(Supplier<@Nullable T> computation) {
    try {
      return computation.get();
    } catch (RuntimeException e) {
      return null;
    }
  }
}
