package io.flinktsp.internal.definition;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.CacheLimits;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.internal.store.HeapSizes;
import io.flinktsp.internal.store.SlotContent;
import io.flinktsp.internal.store.Touch;
import io.flinktsp.internal.store.ValueSizes;
import io.flinktsp.internal.value.Copier;
import io.flinktsp.internal.value.Part;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** The serializers of a definition's types, for one thread. */
public final class Serializers {
  /** What a cached row takes beside its key's body and its value, with the room to grow. */
  private static final long SLOT_BYTES = 32;

  private static final long LEAST_SLOTS = 1024;
  private static final long LEAST_CACHE_BYTES = 16 << 20;
  private static final long MOST_BYTES_PER_CACHED_ROW = 1 << 20;

  private final Definition definition;
  private final SerializerConfig config;

  public Serializers(Definition definition, SerializerConfig config) {
    this.definition = definition;
    this.config = config;
  }

  public TypeSerializer<Object> events(int input) {
    return create(definition.functions().get(input).eventType());
  }

  public List<TypeSerializer<Object>> events() {
    return IntStream.range(0, definition.functions().size()).mapToObj(this::events).toList();
  }

  public TypeSerializer<Object> outputs(int input) {
    return create(definition.functions().get(input).outputType());
  }

  /** Returns a serializer of the input's outcomes that have no result. */
  public TypeSerializer<Outcome<Object, Object>> refusals(int input) {
    return create(Outcome.type(definition.functions().get(input).eventType(), Types.VOID));
  }

  public Table<?, ?> table(int index) {
    return definition.tables().get(index);
  }

  public SerializerConfig config() {
    return config;
  }

  /** Returns a serializer of the user's values, which a table with expiry stores wrapped. */
  public TypeSerializer<Object> values(int table) {
    return create(definition.tables().get(table).valueType());
  }

  /** Returns a serializer for each of the merger's streams. */
  public List<TypeSerializer<Object>> streams() {
    return definition.streamTypes().values().stream()
        .<TypeSerializer<Object>>map(this::create)
        .toList();
  }

  /** Returns a serializer of what a read maps rows to. */
  public TypeSerializer<Object> results(int read) {
    return create(definition.observers().read(read).resultType());
  }

  public SlotContent slotContent(int index) {
    Table<?, ?> table = table(index);
    if (table.isOrdered()) {
      return SlotContent.PARTITIONS;
    }
    return table.valueType().equals(Types.LONG) && table.expiry().isEmpty()
        ? SlotContent.NUMBERS
        : SlotContent.OBJECTS;
  }

  /** Returns what makes a private copy of one of the input's events. */
  public UnaryOperator<Object> eventCopier(int input) {
    Copier<Object> copier = copier(definition.functions().get(input).eventType());
    return copier.isNeedless() ? UnaryOperator.identity() : copier::copy;
  }

  /** Returns what copies the results of an input's function, or null if they are immutable. */
  public @Nullable UnaryOperator<Object> resultCopier(int input) {
    Copier<Object> copier = copier(definition.functions().get(input).resultType());
    return copier.isNeedless() ? null : copier::copy;
  }

  /** Returns what copies the records that an input emits, or null if they are immutable. */
  public @Nullable UnaryOperator<Object> recordCopier(int input) {
    TransactionFunction<?, ?> function = definition.functions().get(input);
    if (function.postProcesses().isEmpty()) {
      // This copies event and result in full, and keeps an exception that may not be serializable.
      TypeSerializer<Object> outcomes = outputs(input);
      return outcomes.isImmutableType() ? null : outcomes::copy;
    }
    Copier<Object> copier = copier(function.outputType());
    return copier.isNeedless() ? null : copier::copy;
  }

  /** Returns what measures the input's events, and throws for one that cannot be serialized. */
  public ValueSizes eventSizes(int input) {
    return ValueSizes.of(definition.functions().get(input).eventType(), config, Integer.MAX_VALUE);
  }

  public List<HeapSizes> eventHeapSizes() {
    return definition.functions().stream()
        .map(function -> heapSizes(function.eventType()))
        .toList();
  }

  /** Returns, by input, what reads each field of its events. */
  public List<List<Function<Object, @Nullable Object>>> eventFields() {
    return definition.functions().stream()
        .map(function -> Part.gettersOf(function.eventType()))
        .toList();
  }

  /** See {@link Touch}. */
  public List<ToLongFunction<@Nullable Object>> eventTouches() {
    return definition.functions().stream().map(function -> Touch.of(function.eventType())).toList();
  }

  public List<ToLongFunction<@Nullable Object>> valueTouches() {
    return definition.tables().stream().map(table -> Touch.of(table.valueType())).toList();
  }

  public List<HeapSizes> valueHeapSizes() {
    return definition.tables().stream().map(table -> heapSizes(table.valueType())).toList();
  }

  public HeapSizes heapSizes(TypeInformation<?> type) {
    return HeapSizes.of(type, config);
  }

  /** Returns a table's share of the cache, in a JVM with so many slots. */
  public CacheLimits cacheLimits(int index, int slots) {

    int rows = definition.settings().cacheRows();
    // Whoever asks for few rows wants a small cache, also while a wave runs.
    long byRows = Math.max(LEAST_CACHE_BYTES, rows * MOST_BYTES_PER_CACHED_ROW);
    long bytes =
        Math.min(
            byRows,
            definition.settings().memory().cacheBytesHere(slots) / definition.tables().size());
    // Packed numbers take nothing but their slots.
    long slotBytes = slotContent(index) == SlotContent.NUMBERS ? bytes : bytes / 4;
    return new CacheLimits(
        (int) Math.min(rows, Math.max(LEAST_SLOTS, slotBytes / SLOT_BYTES)),
        bytes,
        rowSizes(index));
  }

  /** Returns what reckons the heap of what is held for one of a table's rows. */
  public ToLongFunction<Object> rowSizes(int index) {
    HeapSizes sizes = heapSizes(table(index).valueType());
    return held -> sizes.applyAsLong(held instanceof Expiring row ? row.value() : held);
  }

  public List<UnaryOperator<Object>> eventCopiers() {
    return IntStream.range(0, definition.functions().size()).mapToObj(this::eventCopier).toList();
  }

  public Catalog catalog() {
    return new Catalog(
        IntStream.range(0, definition.tables().size()).mapToObj(this::bind).toList());
  }

  private BoundTable bind(int index) {
    Table<?, ?> table = definition.tables().get(index);
    Copier<Object> copier = copier(table.valueType());
    return new BoundTable(
        table,
        copier.isNeedless() ? null : copier::copy,
        ValueSizes.of(table.valueType(), config, (int) definition.settings().maxRowBytes()),
        definition.observers().watched().contains(index));
  }

  @SuppressWarnings("unchecked") // The public API's generics match each value with its type.
  private Copier<Object> copier(TypeInformation<?> type) {
    return new Copier<>((TypeInformation<Object>) type, create(type));
  }

  @SuppressWarnings("unchecked") // The public API's generics match each value with its type.
  private <T> TypeSerializer<T> create(TypeInformation<?> type) {
    return (TypeSerializer<T>) type.createSerializer(config);
  }
}
