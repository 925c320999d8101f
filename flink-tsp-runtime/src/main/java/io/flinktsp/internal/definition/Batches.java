package io.flinktsp.internal.definition;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Batching;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Partitioning;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.store.HiddenTables;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * The hidden tables and functions of a batched function. Its events first run as {@code collect},
 * which files them in the serial order. A follow-up closes each batch, and a second runs it. So
 * batches need nothing of their own for checkpoints, shards or time.
 *
 * <p>A <i>member</i> is an event with its timestamp and lateness, held as a committed outcome.
 */
final class Batches implements Serializable {
  private static final long serialVersionUID = 1L;

  static final String COLLECT = ".collect";
  static final String CLOSE = ".close";
  static final String RUN = ".batch";
  static final String OPEN = ".open";
  static final String MEMBERS = ".members";

  private final Batching<Object> batching;
  private final @Nullable Partitioning<?, ?> partitioning;

  /** Each open batch's deadline and size. */
  private final Table<Object, Tuple2<Long, Integer>> open;

  private final Table<Object, Outcome<Object, Void>> members;
  private final TransactionFunction<List<Outcome<Object, Void>>, ?> run;
  private final TransactionFunction<Object, ?> close;
  private final TransactionFunction<Outcome<Object, Void>, ?> collect;

  @SuppressWarnings("unchecked") // All are given the function's own events only.
  Batches(TransactionFunction<?, ?> function) {
    String name = function.name();
    var member = Outcome.type((TypeInformation<Object>) function.eventType(), Types.VOID);
    batching = (Batching<Object>) function.batching().orElseThrow();
    partitioning = function.links().partitioning();
    TypeInformation<?> partitions = HiddenTables.partitionTypeOf(function);
    open =
        HiddenTables.ordered(
            name + OPEN,
            partitions,
            Types.STRING,
            Types.<Tuple2<Long, Integer>>TUPLE(Types.LONG, Types.INT));
    members = HiddenTables.ordered(name + MEMBERS, partitions, Types.STRING, member);
    // The engine runs the members in place of this procedure.
    run =
        hidden(name + RUN, Types.LIST(member), batch -> partitionOf(batch.get(0)))
            .procedure((batch, tx) -> {});
    // A batch goes by its id, together with its partition if it has one.
    TypeInformation<?> batchType =
        partitions == null ? Types.STRING : Types.TUPLE(partitions, Types.STRING);
    close =
        hidden(
                name + CLOSE,
                (TypeInformation<Object>) batchType,
                batch -> ((Tuple2<?, ?>) batch).f0)
            .schedules(run, Duration.ZERO)
            .procedure(new Close());
    collect =
        hidden(name + COLLECT, member, this::partitionOf)
            .schedules(close, Duration.ZERO)
            .schedules(run, Duration.ZERO)
            .procedure(new Collect());
  }

  List<Table<?, ?>> tables() {
    return List.of(open, members);
  }

  List<TransactionFunction<?, ?>> functions() {
    return List.of(collect, close, run);
  }

  private void scheduleRun(@Nullable Object partition, String id, int size, Transaction tx) {
    List<Outcome<Object, Void>> batch = new ArrayList<>();
    for (int index = 0; index < size; index++) {
      batch.add(tx.get(members, keyOf(partition, id, index)));
      tx.delete(members, keyOf(partition, id, index));
    }
    tx.delete(open, HiddenTables.keyIn(partition, id));
    tx.schedule(run, batch, Duration.ZERO);
  }

  private static Object keyOf(@Nullable Object partition, String id, int index) {
    return HiddenTables.keyIn(partition, index + "/" + id);
  }

  private Object partitionOf(Outcome<Object, Void> member) throws Exception {
    return requireNonNull(partitioning).of(member.event());
  }

  @SuppressWarnings("unchecked") // The selector gives values of that type.
  private <T> TransactionFunction.Declared<T> hidden(
      String name, TypeInformation<T> type, KeySelector<T, Object> partition) {
    var declared = TransactionFunction.named(name, type).preProcess((event, keys) -> {});
    return partitioning == null
        ? declared
        : declared.partitionedBy((TypeInformation<Object>) partitioning.type(), partition);
  }

  private final class Collect implements Procedure.Action<Outcome<Object, Void>> {
    private static final long serialVersionUID = 1L;

    @Override
    public void apply(Outcome<Object, Void> member, Transaction tx) throws Exception {
      Object partition = partitioning == null ? null : partitionOf(member);
      String given = batching.idOf(member.event());
      // An event that stays alone takes the same way as the others, to keep its place among them.
      String id = given != null ? "=" + given : unusedId(partition, tx);
      Duration wait = given != null ? batching.maxWait() : Duration.ZERO;
      Tuple2<Long, Integer> batch =
          tx.find(open, HiddenTables.keyIn(partition, id))
              .orElse(Tuple2.of(Timestamps.plus(tx.timestamp(), wait), 0));
      tx.put(members, keyOf(partition, id, batch.f1++), member);
      if (batch.f1 >= batching.size()) {
        scheduleRun(partition, id, batch.f1, tx);
        return;
      }
      tx.put(open, HiddenTables.keyIn(partition, id), batch);
      if (batch.f1 == 1) {
        tx.schedule(close, partition == null ? id : Tuple2.of(partition, id), wait);
      }
    }

    /** Such ids count down, so the latest is the first in the table. */
    private String unusedId(@Nullable Object partition, Transaction tx) {
      long last =
          tx.scan(open, HiddenTables.keyIn(partition, "#"), HiddenTables.keyIn(partition, "$"))
              .findFirst()
              .map(
                  row ->
                      Long.parseLong(
                          ((String) HiddenTables.withoutPartition(row.getKey())).substring(1)))
              .orElse(Long.MAX_VALUE);
      return "#" + (last - 1);
    }
  }

  private final class Close implements Procedure.Action<Object> {
    private static final long serialVersionUID = 1L;

    /** A batch that filled up early is gone, and a later one may have its id. */
    @Override
    public void apply(Object name, Transaction tx) {
      Object partition = name instanceof Tuple2<?, ?> both ? both.f0 : null;
      String id = (String) (name instanceof Tuple2<?, ?> both ? both.f1 : name);
      tx.find(open, HiddenTables.keyIn(partition, id))
          .filter(batch -> batch.f0 <= tx.timestamp())
          .ifPresent(batch -> scheduleRun(partition, id, batch.f1, tx));
    }
  }
}
