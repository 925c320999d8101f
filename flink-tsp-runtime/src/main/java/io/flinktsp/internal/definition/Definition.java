package io.flinktsp.internal.definition;

import io.flinktsp.api.Change;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.HiddenTables;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One operator's tables, functions and settings. At run time a table or an input goes by its index
 * here, and in stored state by its name. The tables include those of {@link Receipts}, and the
 * functions those of the hidden inputs that {@link Observers} need. {@link Flows} adds more of
 * both.
 */
public record Definition(
    String name,
    List<Table<?, ?>> tables,
    List<TransactionFunction<?, ?>> functions,
    Settings settings,
    Observers observers)
    implements Serializable {
  /** Makes a definition with no change stream and no read. */
  public Definition(
      String name,
      List<Table<?, ?>> tables,
      List<TransactionFunction<?, ?>> functions,
      Settings settings) {
    this(name, tables, functions, settings, Observers.NONE);
  }

  /** Makes a definition, or throws with the first misuse found. */
  public static Definition checked(
      String name,
      List<Table<?, ?>> tables,
      List<TransactionFunction<?, ?>> functions,
      Settings settings) {
    if (tables.isEmpty()) {
      throw new IllegalArgumentException("'" + name + "' needs at least one table");
    }
    checkNames(name, "function", functions.stream().map(TransactionFunction::name).toList());
    checkNames(name, "table", tables.stream().map(Table::name).toList());
    for (Table<?, ?> table : tables) {
      checkTable(table);
      checkTablesOf(
          table,
          (table.expiryAction().isPresent() ? "The expiry or a trigger" : "A trigger")
              + " of table '"
              + table.name()
              + "'",
          tables);
    }
    for (TransactionFunction<?, ?> function : functions) {
      if (function.links().interior()) {
        throw new IllegalArgumentException(
            "Function '%s' is interior, so it cannot have an input. Have another trigger or nest it."
                .formatted(function));
      }
      checkTablesOf(function, "Function '" + function.name() + "'", tables);
    }
    List<Table<?, ?>> all = new ArrayList<>(tables);
    for (TransactionFunction<?, ?> function : functions) {
      if (function.idempotency().isPresent()) {
        all.add(Receipts.tableOf(function));
      }
    }
    checkNames(name, "table", all.stream().map(Table::name).toList());
    return new Definition(name, List.copyOf(all), List.copyOf(functions), settings);
  }

  /** Throws if no operator can have the table. */
  public static void checkTable(Table<?, ?> table) {
    Distributions.check(table);
    var unused = new KeyComponents(table, KeyCodec.of(table));
    var unusedDerived = HiddenTables.derivedFrom(table);
    Closures.tablesIn(table, "An invariant or trigger of table '" + table.name() + "'");
  }

  /**
   * Returns this definition with observers, or throws with the first misuse found.
   *
   * @param requested the reads that take requests. Their inputs follow the others, in this order.
   */
  public Definition observedBy(
      List<Table<?, ?>> watched,
      List<ConsistentRead<?>> reads,
      List<ConsistentRead<?>> requested,
      @Nullable LogScope log) {
    watched.forEach(Distributions::checkWatched);
    List<TransactionFunction<?, ?>> all = new ArrayList<>(functions);
    for (ConsistentRead<?> read : requested) {
      if (Collections.frequency(requested, read) > 1) {
        throw new IllegalArgumentException(
            "Read '%s' has two streams of requests. Give it their union.".formatted(read));
      }
      all.add(Observers.requestsOf(read));
    }
    if (!reads.isEmpty()) {
      checkNames(name, "read", reads.stream().map(ConsistentRead::name).toList());
      checkNames(name, "function", all.stream().map(TransactionFunction::name).toList());
      reads.forEach(read -> checkRead(read, requested.contains(read)));
    }
    return new Definition(
        name,
        tables,
        List.copyOf(all),
        settings,
        new Observers(
            watched.stream().map(table -> Catalog.indexIn(tables, table)).distinct().toList(),
            reads,
            reads.stream()
                .map(
                    read ->
                        requested.contains(read) ? functions.size() + requested.indexOf(read) : -1)
                .toList(),
            log));
  }

  /** Returns the merger's stream of a table's changes, or throws if it has none. */
  public int streamOf(Table<?, ?> table) {
    int stream = observers.watched().indexOf(Catalog.indexIn(tables, table));
    if (stream < 0) {
      throw new IllegalArgumentException(
          "Table '%s' has no change stream. Pass it to the builder's changes()."
              .formatted(table.name()));
    }
    return stream;
  }

  /** Returns a read's index, or throws if it is not one of this operator's. */
  public int indexOf(ConsistentRead<?> read) {
    int index = observers.reads().indexOf(read);
    if (index < 0) {
      throw new IllegalArgumentException(
          "Read '%s' is not one of the instances given to '%s', which has %s"
              .formatted(read, name, observers.reads()));
    }
    return index;
  }

  /** Returns the types of the merger's streams, by names that tell them apart. In their order. */
  public Map<String, TypeInformation<?>> streamTypes() {
    Map<String, TypeInformation<?>> types = new LinkedHashMap<>();
    for (int index : observers.watched()) {
      Table<?, ?> table = tables.get(index);
      types.put("changes/" + table.name(), Change.type(table.keyType(), table.valueType()));
    }
    for (ConsistentRead<?> read : observers.reads()) {
      types.put("readings/" + read.name(), Reading.type(read.resultType()));
    }
    if (observers.log() != null) {
      types.put("commands", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);
    }
    return types;
  }

  /** Returns a function's input index, or throws if it is not one of this operator's. */
  public int indexOf(TransactionFunction<?, ?> function) {
    int index = functions.indexOf(function);
    if (index < 0) {
      throw new IllegalArgumentException(
          "Function '%s' is not one of the instances given to '%s', which has %s"
              .formatted(function.name(), name, functions));
    }
    return index;
  }

  /** Returns a copy that shares no user object with this one, for another thread. */
  public Definition copy(ClassLoader classLoader) throws IOException, ClassNotFoundException {
    return InstantiationUtil.clone(this, classLoader);
  }

  /** The option may be set for a whole job, whose other operators have other functions. */
  public void warnOfUnknownFailEvents() {
    for (Place place : settings.failEvents()) {
      if (observers.indexOf(place.name()) < 0
          && functions.stream().noneMatch(function -> function.name().equals(place.name()))) {
        LoggerFactory.getLogger(Definition.class)
            .warn(
                "{} has '{}', but '{}' has no function or read of that name",
                TspOptions.FAIL_EVENTS.key(),
                place,
                name);
      }
    }
  }

  public List<String> tableNames() {
    return tables.stream().map(Table::name).toList();
  }

  private void checkRead(ConsistentRead<?> read, boolean isRequested) {
    if (read.parts().isEmpty()) {
      throw new IllegalArgumentException(
          "Read '%s' covers no table. Give it one with over().".formatted(read));
    }
    if (read.period().isEmpty() && !isRequested) {
      throw new IllegalArgumentException(
          "Read '%s' would never run. Give it a period with every(), or a stream of requests."
              .formatted(read));
    }
    checkTablesOf(read, "Read '" + read.name() + "'", tables);
  }

  private static void checkTablesOf(Serializable user, String subject, List<Table<?, ?>> tables) {
    for (Table<?, ?> table : Closures.tablesIn(user, subject)) {
      try {
        if (user instanceof ConsistentRead) {
          Catalog.indexIn(tables, table); // A read sees only rows that exist, never a default.
        } else {
          Catalog.indexForTransactions(tables, table);
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(subject + " cannot run. " + e.getMessage(), e);
      }
    }
  }

  static void checkNames(String operator, String kind, List<String> names) {
    if (names.isEmpty()) {
      throw new IllegalArgumentException("'%s' needs at least one %s".formatted(operator, kind));
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw new IllegalArgumentException(
            "'%s' has two %ss named '%s'. Give each its own name.".formatted(operator, kind, name));
      }
    }
  }
}
