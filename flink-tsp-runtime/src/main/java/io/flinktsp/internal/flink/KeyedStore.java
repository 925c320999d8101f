package io.flinktsp.internal.flink;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.Header;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.row.RowCache;
import io.flinktsp.internal.shard.Progress;
import io.flinktsp.internal.shard.ShardStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/**
 * A shard's state in Flink. All of it is keyed, so that it rescales with the key groups. A shard
 * saves its progress in its first group, and restores whatever it finds in any of its own.
 */
final class KeyedStore implements ShardStore {
  private final KeyedScope scope;
  private final Definition definition;
  private final Serializers serializers;
  private final ValueState<byte[]> header;
  private final List<ListState<StoredBundle>> unreleased = new ArrayList<>();

  KeyedStore(KeyedScope scope, Definition definition, Serializers serializers) throws Exception {
    this.scope = scope;
    this.definition = definition;
    this.serializers = serializers;
    header =
        scope.state(new ValueStateDescriptor<>("header", BytePrimitiveArraySerializer.INSTANCE));
    for (int input = 0; input < definition.functions().size(); input++) {
      unreleased.add(
          scope.state(
              new ListStateDescriptor<>(
                  "unreleased/" + inputName(input),
                  new StoredBundleSerializer(serializers.events(input)))));
    }
  }

  @Override
  public RowCache openTable(int table) throws Exception {
    return new KeyedTable(scope, definition.tables().get(table).name(), table, serializers)
        .open(definition.settings().cacheRows());
  }

  @Override
  public Progress restore() throws Exception {
    long frontier = Long.MIN_VALUE;
    List<Bundle> bundles = new ArrayList<>();
    for (int group : scope.ownGroups()) {
      scope.selectGroup(group);
      byte[] bytes = header.value();
      if (bytes == null) {
        continue;
      }
      Header stored = Header.fromBytes(bytes);
      stored.waitingInputs().forEach(this::checkStillAttached);
      frontier = Math.max(frontier, stored.frontier());
      header.clear();
      for (int input = 0; input < unreleased.size(); input++) {
        // Straight from the backend, an empty list is null.
        Iterable<StoredBundle> waiting = unreleased.get(input).get();
        for (StoredBundle bundle : waiting == null ? List.<StoredBundle>of() : waiting) {
          bundles.add(bundle.restore(definition, input));
        }
        unreleased.get(input).clear();
      }
    }
    return new Progress(frontier, bundles);
  }

  @Override
  public void save(Progress progress) throws Exception {
    scope.selectGroup(scope.ownGroups().getStartKeyGroup());
    unreleased.forEach(ListState::clear);
    List<String> tables = definition.tableNames();
    Set<String> waitingInputs = new TreeSet<>();
    for (Bundle bundle : progress.unreleased()) {
      unreleased.get(bundle.input()).add(new StoredBundle(tables, bundle));
      waitingInputs.add(inputName(bundle.input()));
    }
    header.update(new Header(progress.frontier(), List.copyOf(waitingInputs)).toBytes());
  }

  private void checkStillAttached(String input) {
    if (definition.functions().stream().noneMatch(function -> function.name().equals(input))) {
      throw new IllegalStateException(
          ("The restored state has unreleased transactions of function '%s', which '%s' no longer"
                  + " has. Keep its input attached until they have run.")
              .formatted(input, definition.name()));
    }
  }

  private String inputName(int input) {
    return definition.functions().get(input).name();
  }
}
