package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.run.BodyPreProcess;
import io.flinktsp.internal.sql.run.KeyTerms;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.internal.sql.syntax.Position;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One statement's use of a table, and what can be declared of it.
 *
 * @param path how the rows are found
 * @param use null if nothing can be declared
 */
public record Access(
    Position position,
    String table,
    String path,
    Declares declares,
    String why,
    BodyPreProcess.@Nullable Use use) {
  /** What pre-process can name, from the best to the worst. */
  public enum Declares {
    ROWS,
    PARTITIONS,
    NOTHING;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Access of(AccessPath path, Position position, boolean writes) {
    StateTable table = path.table();
    if (path.index() != null && !path.index().isLocal() && !table.table().isUnpartitioned()) {
      return undeclared(table, position, path.toString(), "the index can lead to any row");
    }
    return of(table, path.terms(), path.isWholeKey(), path.toString(), position, writes);
  }

  /** Takes the values of the leading columns of the key. */
  static Access of(
      StateTable table,
      List<List<Typed>> terms,
      boolean isWholeKey,
      String path,
      Position position,
      boolean writes) {
    int known =
        (int)
            terms.stream()
                .takeWhile(values -> Typed.Reach.ofAll(values) == Typed.Reach.EVENT)
                .count();
    KeyTerms all = termsOf(terms);
    if (isWholeKey && known == terms.size()) {
      var use = new BodyPreProcess.Use(table, all, /* isPartition= */ false, writes);
      return new Access(
          position, table.name(), path, Declares.ROWS, "the key depends only on parameters", use);
    }
    if (table.table().isOrdered() && known >= table.partitionSize()) {
      var use =
          new BodyPreProcess.Use(
              table, all.first(table.partitionSize()), /* isPartition= */ true, writes);
      return new Access(
          position,
          table.name(),
          path,
          Declares.PARTITIONS,
          "the partition depends only on parameters",
          use);
    }
    String why;
    if (known < terms.size()) {
      why =
          "'%s' depends on what the body has read"
              .formatted(table.columns().get(table.key()[known]).name());
    } else if (table.table().isOrdered()) {
      why = "the WHERE names no single partition";
    } else {
      why = "the WHERE has no whole key, and the table has no partitions";
    }
    return undeclared(table, position, path, why);
  }

  static KeyTerms termsOf(List<List<Typed>> terms) {
    return new KeyTerms(
        terms.stream().map(values -> values.stream().map(Typed::value).toList()).toList());
  }

  public boolean isScan() {
    return path.equals("scan");
  }

  @Override
  public String toString() {
    return "%s uses '%s' by %s and declares %s, since %s"
        .formatted(position, table, path, declares, why);
  }

  private static Access undeclared(StateTable table, Position position, String path, String why) {
    return new Access(position, table.name(), path, Declares.NOTHING, why, null);
  }
}
