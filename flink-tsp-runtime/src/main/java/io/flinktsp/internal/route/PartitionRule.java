package io.flinktsp.internal.route;

import io.flinktsp.api.Partitioning;
import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.DerivedKeyType;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import java.util.Objects;

/**
 * Finds the partition of a partitioned function's event, and holds its keys to what that allows.
 */
final class PartitionRule {
  private final String function;
  private final Partitioning<?, ?> partitioning;
  private final Flows flows;
  private final Catalog catalog;
  private final BoundTable partitions;

  /** No stub is sent for a follow-up, so it can have no row of another shard. */
  private final boolean staysWithin;

  PartitionRule(
      String function, Partitioning<?, ?> partitioning, Flows flows, Catalog catalog, int input) {
    this.function = function;
    this.partitioning = partitioning;
    this.flows = flows;
    this.catalog = catalog;
    partitions = catalog.get(flows.partitionTableOf(input));
    staysWithin = flows.isScheduled(input);
  }

  RowKey partitionOf(Object event) throws Exception {
    RowKey partition = partitions.rowKeyOf(partitioning.of(event));
    if (partition.body() != null) {
      partitions.checkLength(partition.body());
    }
    return partition;
  }

  /** Looks at the keys from one on, and throws whatever the number of shards. */
  void check(RowKey partition, DeclaredKeys keys, int from) {
    for (int key = from; key < keys.size(); key++) {
      int table = keys.table(key);
      if (flows.actsOnExpiry(table) && keys.isWrite(key)) {
        throw new IllegalArgumentException(
            "Function '%s' is partitioned, so it cannot write table '%s', whose expiry runs a function. Use a timer with a name."
                .formatted(function, catalog.get(table).table().name()));
      }
      boolean isWithin =
          flows.isEverywhere(table)
              ? !keys.isWrite(key)
              : !isWhole(catalog.get(table).table())
                  && keys.code(key) == partition.code()
                  && Objects.equals(keys.body(key), partition.body());
      if (staysWithin && !isWithin) {
        throw new IllegalArgumentException(
            "Function '%s' is scheduled or batched in the partition %s, but declares %s[%s], which is not in that"
                .formatted(
                    function,
                    partitions.textOfSlot(partition),
                    catalog.get(table).table().name(),
                    catalog.get(table).textOfSlot(new RowKey(keys.code(key), keys.body(key)))));
      }
    }
  }

  private static boolean isWhole(Table<?, ?> table) {
    return table.isUnpartitioned() && !DerivedKeyType.isPartitionedByRow(table);
  }
}
