package io.flinktsp.internal.definition;

import io.flinktsp.api.Batching;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;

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

  /** Each open batch's deadline and size. */
  private final Table<String, Tuple2<Long, Integer>> open;

  private final Table<String, Outcome<Object, Void>> members;
  private final TransactionFunction<List<Outcome<Object, Void>>, ?> run;
  private final TransactionFunction<String, ?> close;
  private final TransactionFunction<Outcome<Object, Void>, ?> collect;

  @SuppressWarnings("unchecked") // All are given the function's own events only.
  Batches(TransactionFunction<?, ?> function) {
    String name = function.name();
    var member = Outcome.type((TypeInformation<Object>) function.eventType(), Types.VOID);
    batching = (Batching<Object>) function.batching().orElseThrow();
    open =
        Table.of(
                name + OPEN,
                Types.STRING,
                Types.<Tuple2<Long, Integer>>TUPLE(Types.LONG, Types.INT))
            .unpartitioned();
    members = Table.of(name + MEMBERS, Types.STRING, member).unpartitioned();
    // The engine runs the members in place of this procedure.
    run = hidden(name + RUN, Types.LIST(member)).procedure((batch, tx) -> {});
    close = hidden(name + CLOSE, Types.STRING).schedules(run, Duration.ZERO).procedure(new Close());
    collect =
        hidden(name + COLLECT, member)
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

  private void scheduleRun(String id, int size, Transaction tx) {
    List<Outcome<Object, Void>> batch = new ArrayList<>();
    for (int index = 0; index < size; index++) {
      batch.add(tx.get(members, keyOf(id, index)));
      tx.delete(members, keyOf(id, index));
    }
    tx.delete(open, id);
    tx.schedule(run, batch, Duration.ZERO);
  }

  private static String keyOf(String id, int index) {
    return index + "/" + id;
  }

  private static <T> TransactionFunction.Declared<T> hidden(String name, TypeInformation<T> type) {
    return TransactionFunction.named(name, type).preProcess((event, keys) -> {});
  }

  private final class Collect implements Procedure.Action<Outcome<Object, Void>> {
    private static final long serialVersionUID = 1L;

    @Override
    public void apply(Outcome<Object, Void> member, Transaction tx) {
      String given = batching.idOf(member.event());
      // An event that stays alone takes the same way as the others, to keep its place among them.
      String id = given != null ? "=" + given : unusedId(tx);
      Duration wait = given != null ? batching.maxWait() : Duration.ZERO;
      Tuple2<Long, Integer> batch =
          tx.find(open, id).orElse(Tuple2.of(Timestamps.plus(tx.timestamp(), wait), 0));
      tx.put(members, keyOf(id, batch.f1++), member);
      if (batch.f1 >= batching.size()) {
        scheduleRun(id, batch.f1, tx);
        return;
      }
      tx.put(open, id, batch);
      if (batch.f1 == 1) {
        tx.schedule(close, id, wait);
      }
    }

    /** Such ids count down, so the latest is the first in the table. */
    private String unusedId(Transaction tx) {
      long last =
          tx.scan(open, "#", "$")
              .findFirst()
              .map(row -> Long.parseLong(row.getKey().substring(1)))
              .orElse(Long.MAX_VALUE);
      return "#" + (last - 1);
    }
  }

  private final class Close implements Procedure.Action<String> {
    private static final long serialVersionUID = 1L;

    /** A batch that filled up early is gone, and a later one may have its id. */
    @Override
    public void apply(String id, Transaction tx) {
      tx.find(open, id)
          .filter(batch -> batch.f0 <= tx.timestamp())
          .ifPresent(batch -> scheduleRun(id, batch.f1, tx));
    }
  }
}
