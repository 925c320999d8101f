package io.flinktsp.internal.definition;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.value.Copier;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.jspecify.annotations.Nullable;

/** The serializers of a definition's types, for one thread. */
public final class Serializers {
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

  /** Tells whether {@link Rows} can hold the table's values as primitives. */
  public boolean isPacked(int table) {
    return definition.tables().get(table).valueType().equals(Types.LONG)
        && !expires(table)
        && !isWhole(table);
  }

  public boolean isWhole(int table) {
    return definition.tables().get(table).isUnpartitioned();
  }

  public boolean expires(int table) {
    return definition.tables().get(table).expiry().isPresent();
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
        KeyCodec.of(table),
        copier.isNeedless() ? null : copier::copy,
        isFixedSize(table.valueType()) ? null : sizeCheck(index),
        definition.observers().watched().contains(index));
  }

  /** Serializing also finds a value that cannot be, before it can fail every checkpoint. */
  private Consumer<Object> sizeCheck(int table) {
    TypeSerializer<Object> values = values(table);
    ByteCounter counter = new ByteCounter(definition.settings().maxRowBytes());
    String name = definition.tables().get(table).name();
    return value -> {
      if (!counter.fits(values, value)) {
        throw new IllegalArgumentException(
            "A value for table '%s' is larger than %s, which is %d bytes"
                .formatted(
                    name, TspOptions.MAX_ROW_SIZE.key(), definition.settings().maxRowBytes()));
      }
    };
  }

  private boolean isFixedSize(TypeInformation<?> type) {
    return holdsOnly(type, part -> part.getLength() > 0 && part.isImmutableType());
  }

  private boolean holdsOnly(TypeInformation<?> type, Predicate<TypeSerializer<?>> test) {
    if (type instanceof PojoTypeInfo<?> pojo && pojo.getTypeClass().isRecord()) {
      return IntStream.range(0, pojo.getArity()).allMatch(i -> holdsOnly(pojo.getTypeAt(i), test));
    }
    return test.test(create(type));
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
