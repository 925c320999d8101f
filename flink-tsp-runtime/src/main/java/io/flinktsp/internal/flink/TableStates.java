package io.flinktsp.internal.flink;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.BlockSerializer;
import io.flinktsp.internal.format.StoredBytes;
import io.flinktsp.internal.format.StoredValues;
import io.flinktsp.internal.format.TableFormat;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.RowSink;
import io.flinktsp.internal.upgrade.TableUpgrade;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The keyed states of one table, registered with a backend. Its rows may be in any of them, since a
 * savepoint may come from either kind of backend, and from format 1.
 */
public final class TableStates {
  private static final EntryReader DISCARD = (key, held, sink) -> {};

  private final Table<?, ?> table;
  private final ValueState<Object> blocks;

  private final List<Part> parts = new ArrayList<>();

  /** The parts that are in the layout of a backend that holds bytes. */
  private final List<Part> entries = new ArrayList<>();

  /** Null if the table is new. */
  private final @Nullable TableFormat stored;

  /** Null if it is new, or starts afresh. */
  private final @Nullable TableUpgrade upgrade;

  /** What the next snapshot says that the values were written with. */
  private TypeSerializer<Object> valueSerializer;

  private Supplier<TableFormat.Derived> derived = () -> TableFormat.Derived.NONE;

  /** Gives a state of the backend. */
  public interface Registry {
    <T> ValueState<T> state(ValueStateDescriptor<T> descriptor) throws Exception;
  }

  /** One of the states, and what makes rows of its entries. */
  public record Part(String name, ValueState<?> state, EntryReader reader) {}

  /** Gives the rows in what a state has under one key. */
  public interface EntryReader {
    void read(RowKey key, Object held, RowSink sink) throws Exception;
  }

  /**
   * Throws if the table cannot take over what is stored under its name.
   *
   * @param keeps tells whether the stored rows are wanted. If not, the parts give none.
   */
  public TableStates(
      Registry registry,
      Serializers serializers,
      int index,
      BoundTable bound,
      boolean hidden,
      Predicate<TableFormat> keeps)
      throws Exception {
    table = bound.table();
    valueSerializer = serializers.values(index);
    BlockSerializer blockSerializer =
        new BlockSerializer(StoredValues.of(serializers, index), this::format);
    blocks = registry.state(ShardStates.blocks(table.name(), blockSerializer));

    stored = blockSerializer.restoredFormat();
    if (stored == null) {
      upgrade = null;
      return;
    }
    if (!keeps.test(stored)) {
      upgrade = null;
      parts.add(new Part(ShardStates.blocksName(table.name()), blocks, DISCARD));
      for (var descriptor :
          List.of(ShardStates.values(table.name()), ShardStates.pages(table.name()))) {
        parts.add(new Part(descriptor.getName(), registry.state(descriptor), DISCARD));
      }
      return;
    }
    TableUpgrade found = new TableUpgrade(stored, bound, hidden, serializers.config());
    upgrade = found;
    parts.add(
        new Part(
            ShardStates.blocksName(table.name()),
            blocks,
            (key, held, sink) -> found.readBlock((StoredBytes) held, sink)));
    if (stored.isFormatOne()) {
      RetiredSerializer retired = RetiredSerializer.after(stored);
      ValueStateDescriptor<Object> descriptor = ShardStates.formatOneRows(table.name(), retired);
      ValueState<Object> rows = registry.state(descriptor);
      TableUpgrade ofRows =
          new TableUpgrade(retired.restoredFormat(stored), bound, hidden, serializers.config());
      parts.add(new Part(descriptor.getName(), rows, ofRows::readFormatOneEntry));
    } else {
      entries.add(entriesIn(registry, ShardStates.values(table.name()), found));
      if (stored.isOrdered()) {
        entries.add(entriesIn(registry, ShardStates.pages(table.name()), found));
      }
      parts.addAll(entries);
    }
  }

  /** Returns the states that may hold restored rows which are not yet where they stay. */
  public List<Part> parts() {
    return parts;
  }

  /**
   * Leaves the rows and pages that are stored one by one where they are, if no byte of them has to
   * change. Tells whether it does.
   */
  boolean keepEntriesIfUnchanged() {
    TypeSerializer<Object> inPlace = upgrade == null ? null : upgrade.inPlace();
    // By name: on Java 17, a record's own equals pins the job's class loader in a cache of the JDK.
    List<String> names = entries.stream().map(Part::name).toList();
    if (inPlace != null && parts.removeIf(part -> names.contains(part.name()))) {
      valueSerializer = inPlace;
    }
    return inPlace != null || entries.isEmpty();
  }

  /** Returns the format that the table had, or null if it is new. */
  @Nullable TableFormat stored() {
    return stored;
  }

  /** Tells whether the table goes on with stored rows. */
  boolean isRestored() {
    return upgrade != null;
  }

  /** Sets what each snapshot says of the table's hidden ones. */
  void describeDerivedBy(Supplier<TableFormat.Derived> description) {
    derived = description;
  }

  boolean keepsOwners() {
    return upgrade == null || upgrade.keepsOwners();
  }

  ValueState<Object> blocks() {
    return blocks;
  }

  /** Returns the serializer of what is held for a row that is not in a block. */
  TypeSerializer<Object> rowSerializer() {
    return StoredValues.around(valueSerializer, table);
  }

  private Part entriesIn(
      Registry registry, ValueStateDescriptor<byte[]> descriptor, TableUpgrade found)
      throws Exception {
    return new Part(
        descriptor.getName(),
        registry.state(descriptor),
        (key, held, sink) -> found.readEntry(key, (byte[]) held, sink));
  }

  private TableFormat format() {
    return TableFormat.of(table, valueSerializer, derived.get());
  }
}
