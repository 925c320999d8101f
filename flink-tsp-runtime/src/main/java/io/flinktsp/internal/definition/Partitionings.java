package io.flinktsp.internal.definition;

import io.flinktsp.api.ExpiryAction;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.store.HiddenTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Works out by what type each function is partitioned, and refuses those that disagree. */
final class Partitionings {
  /** By the function's name. An interior one has the type of those that lead to it. */
  private final Map<String, Optional<TypeInformation<?>>> types = new HashMap<>();

  Partitionings(List<TransactionFunction<?, ?>> functions, List<Table<?, ?>> tables) {
    for (TransactionFunction<?, ?> function : functions) {
      if (!function.links().interior()) {
        spread(function, function);
      }
    }
    for (Table<?, ?> table : tables) {
      TransactionFunction<?, ?> action =
          table.expiryAction().map(ExpiryAction::function).orElse(null);
      if (action != null && typeOf(action) != null) {
        throw new IllegalArgumentException(
            "Function '%s' is partitioned, so it cannot run when a row of table '%s' expires. Use a timer with a name."
                .formatted(action, table.name()));
      }
    }
  }

  @Nullable TypeInformation<?> typeOf(TransactionFunction<?, ?> function) {
    return types.getOrDefault(function.name(), Optional.empty()).orElse(null);
  }

  /** An id is a row on any shard, which a follow-up that stays in its partition cannot reach. */
  void checkFollowUp(TransactionFunction<?, ?> function) {
    if (typeOf(function) != null && function.idempotency().isPresent()) {
      throw new IllegalArgumentException(
          "Function '%s' is partitioned, and batched or scheduled, so it cannot be idempotent too. Keep its ids in a table of the partition."
              .formatted(function));
    }
  }

  private void spread(TransactionFunction<?, ?> first, TransactionFunction<?, ?> function) {
    Optional<TypeInformation<?>> type = Optional.ofNullable(HiddenTables.partitionTypeOf(first));
    Optional<TypeInformation<?>> known = types.putIfAbsent(function.name(), type);
    if (known != null && !known.equals(type)) {
      throw disagreement(first, function);
    }
    for (TransactionFunction<?, ?> next :
        known != null ? List.<TransactionFunction<?, ?>>of() : function.links().next()) {
      if (next.links().interior()) {
        spread(first, next);
      } else if (!Optional.ofNullable(HiddenTables.partitionTypeOf(next)).equals(type)) {
        throw disagreement(first, next);
      }
    }
  }

  private static IllegalArgumentException disagreement(
      TransactionFunction<?, ?> first, TransactionFunction<?, ?> next) {
    return new IllegalArgumentException(
        "Function '%s' leads to '%s', which is not partitioned by the same type. Give partitionedBy() to all functions that lead to each other, or to none."
            .formatted(first, next));
  }
}
