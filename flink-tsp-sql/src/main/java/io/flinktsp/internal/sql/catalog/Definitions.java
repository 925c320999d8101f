package io.flinktsp.internal.sql.catalog;

import io.flinktsp.internal.sql.plan.TableOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.factories.FactoryUtil;

/** Checks what can be checked of one {@code CREATE TABLE} alone. */
final class Definitions {
  private Definitions() {}

  /** Tells whether a table is one of the operator's, and not a view or that of a connector. */
  static boolean isOwn(CatalogBaseTable table) {
    return table.getTableKind() == CatalogBaseTable.TableKind.TABLE
        && !table.getOptions().containsKey(FactoryUtil.CONNECTOR.key());
  }

  static void check(String name, CatalogBaseTable table) {
    if (TableName.of(name).side() != TableName.Side.OWN) {
      throw new ValidationException(
          "The name '" + name + "' has an ending that the catalog keeps for itself.");
    }
    if (!isOwn(table)) {
      return;
    }
    TableOptions options = new TableOptions(name, table.getOptions());
    ResolvedCatalogTable resolved = (ResolvedCatalogTable) table;
    ResolvedSchema schema = resolved.getResolvedSchema();
    if (!schema.getColumns().stream().allMatch(Column::isPhysical)
        || !schema.getWatermarkSpecs().isEmpty()) {
      throw options.refusal(
          "can have no computed column, metadata or watermark. Put those in the query that feeds or reads it.");
    }
    if (resolved.isPartitioned()) {
      throw options.refusal(
          "cannot be PARTITIONED BY anything. A table takes the option 'partition-by' instead.");
    }
    if (schema.getPrimaryKey().isPresent() == options.isTransaction()) {
      throw options.refusal(
          options.isTransaction()
              ? "can have no primary key. To make retries safe, give it the option 'idempotent.id'."
              : "needs a PRIMARY KEY (...) NOT ENFORCED, or the option 'transaction' or 'connector'.");
    }
    if (options.isTransaction()) {
      var unused = options.body();
    }
  }
}
