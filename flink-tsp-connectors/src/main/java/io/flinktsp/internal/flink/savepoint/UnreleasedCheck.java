package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.format.StoredBytes;
import io.flinktsp.internal.format.ValueReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.MapSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot.CommonSerializerKeys;

/** Refuses a rewrite that drops a table which an unreleased transaction has declared. */
final class UnreleasedCheck {
  private final RewritePlan plan;
  private final Map<Integer, Input> inputs = new HashMap<>();

  private record Input(
      String function, TypeSerializer<?> bundles, Supplier<TypeSerializer<Object>> events) {}

  UnreleasedCheck(RewritePlan plan, List<StateMetaInfoSnapshot> states) throws IOException {
    this.plan = plan;
    for (int id = 0; id < states.size() && !plan.dropped().isEmpty(); id++) {
      StateMetaInfoSnapshot state = states.get(id);
      Optional<String> function = ShardStates.functionOf(state.getName());
      if (function.isPresent()) {
        var map =
            (MapSerializerSnapshot<?, ?>)
                requireNonNull(
                    state.getTypeSerializerSnapshot(CommonSerializerKeys.VALUE_SERIALIZER));
        TypeSerializerSnapshot<?> bundles = map.getNestedSerializerSnapshots()[1];
        inputs.put(
            id,
            new Input(
                function.get(),
                bundles.restoreSerializer(),
                StoredBundleSerializer.eventTypeIn(bundles)::restoreSerializer));
      }
    }
  }

  /** Looks at the current entry, which is of the state with the given index. */
  void see(int state, KeyValueStateIterator entry) throws IOException {
    Input input = inputs.get(state);
    if (input == null) {
      return;
    }
    DataInputDeserializer in = new DataInputDeserializer(entry.value());
    boolean isNull = in.readBoolean();
    if (!isNull) {
      StoredBytes bytes = (StoredBytes) input.bundles.deserialize(in);
      check(
          input.function,
          StoredBundle.read(ValueReader.skipping(input.events.get()), bytes.open()));
    }
  }

  private void check(String function, StoredBundle stored) {
    for (String table : stored.declaredTables()) {
      if (plan.dropped().contains(table)) {
        throw new IllegalStateException(
            ("Table '%s' cannot be dropped, because unreleased transactions of function '%s' need it."
                    + " Let them run first: restore '%s' and stop it with --drain.")
                .formatted(table, function, plan.operator()));
      }
    }
  }
}
