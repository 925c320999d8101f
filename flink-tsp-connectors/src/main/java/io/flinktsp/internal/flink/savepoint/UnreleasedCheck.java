package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.format.StoredBundle;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot.CommonSerializerKeys;

/** Refuses a rewrite after which an unreleased transaction could not find its rows. */
final class UnreleasedCheck {
  private final Plan plan;
  private final Map<Integer, Input> inputs = new HashMap<>();

  private record Input(String function, TypeSerializer<?> bundles) {}

  UnreleasedCheck(Plan plan, List<StateMetaInfoSnapshot> states) {
    this.plan = plan;
    for (int id = 0; id < states.size() && !plan.keysGone().isEmpty(); id++) {
      StateMetaInfoSnapshot state = states.get(id);
      Optional<String> function = ShardStates.functionOf(state.getName());
      if (function.isPresent()) {
        var stored = state.getTypeSerializerSnapshot(CommonSerializerKeys.VALUE_SERIALIZER);
        var map = (MapSerializer<?, ?>) requireNonNull(stored).restoreSerializer();
        inputs.put(id, new Input(function.get(), map.getValueSerializer()));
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
      check(input.function, (StoredBundle) input.bundles.deserialize(in));
    }
  }

  private void check(String function, StoredBundle stored) {
    DeclaredKeys keys = stored.bundle().keys();
    for (int key = 0; key < keys.size(); key++) {
      String table = stored.tables().get(keys.table(key));
      if (plan.keysGone().contains(table)) {
        throw new IllegalStateException(
            ("Table '%s' cannot be dropped or given another key type, because unreleased"
                    + " transactions of function '%s' need it. Let them run first: restore '%s'"
                    + " and stop it with --drain.")
                .formatted(table, function, plan.operator()));
      }
    }
  }
}
