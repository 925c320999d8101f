package io.flinktsp.internal.upgrade;

import io.flinktsp.api.Table;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.type.StoredType;
import io.flinktsp.internal.type.Structure;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Picks among the migrations that a table declares. */
final class Migrations {
  private Migrations() {}

  private interface Match {
    @Nullable ValueUpgrade find(
        StoredType stored, TypeInformation<?> type, SerializerConfig config);
  }

  /** Returns the way through the earlier type that is closest to the stored one, or null. */
  static @Nullable ValueUpgrade find(StoredType stored, BoundTable table, SerializerConfig config) {
    for (Match match :
        List.<Match>of(
            ValueUpgrade::ifUnchanged, ValueUpgrade::ifRenamed, Migrations::ifSameClass)) {
      for (Table.EarlierType<?, Object> earlier : table.table().earlierTypes()) {
        ValueUpgrade upgrade = match.find(stored, earlier.type(), config);
        if (upgrade != null) {
          return upgrade.then(value -> checked(table, migrate(earlier, value)));
        }
      }
    }
    return null;
  }

  /**
   * All generic records have one class, and Avro would also take a later schema back to an earlier.
   */
  private static @Nullable ValueUpgrade ifSameClass(
      StoredType stored, TypeInformation<?> type, SerializerConfig config) {
    return stored.structure().kind().equals(Structure.GENERIC_RECORD)
        ? null
        : ValueUpgrade.ifEvolved(stored, type, config);
  }

  @SuppressWarnings("unchecked") // It was read as that type.
  private static <T> @Nullable Object migrate(Table.EarlierType<T, Object> earlier, Object value)
      throws Exception {
    return earlier.migration().migrate((T) value);
  }

  private static Object checked(BoundTable table, @Nullable Object migrated) {
    if (migrated == null) {
      throw new IllegalArgumentException("The migration returned null");
    }
    Optional<String> violation = table.table().violation(migrated);
    if (violation.isPresent()) {
      throw new IllegalArgumentException(
          "The migration's value breaks an invariant: " + violation.get());
    }
    table.checkSize(migrated);
    return table.copy(migrated);
  }
}
