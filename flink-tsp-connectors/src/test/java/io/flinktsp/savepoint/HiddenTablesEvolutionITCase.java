package io.flinktsp.savepoint;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup.Backend;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A second release reorders an enum that is in keys, indexed values and the events of timers, and
 * changes the fields of those events. The code around them stays as it is.
 */
class HiddenTablesEvolutionITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final String PARCEL = "shop.Parcel";
  private static final String NOTICE = "shop.Parcel$Notice";
  private static final List<String> PARCELS =
      List.of("a ROAD", "b RAIL", "c ROAD", "d RAIL", "e ROAD", "f RAIL");

  @AutoClose private static Release first;
  @AutoClose private static Release second;
  @TempDir static Path classes;

  @BeforeAll
  static void compile() throws IOException {
    first = new Release("parcel-1", "Parcel", classes);
    second = new Release("parcel-2", "Parcel", classes);
  }

  @ParameterizedTest
  @EnumSource
  void indexesHistoryAndTimersFollowTheClasses(Backend backend) throws Exception {
    try (Runs runs = new Runs(CLUSTER, backend)) {
      runs.start(2, first, HiddenTablesEvolutionITCase::code);
      write(runs, 10, "old");
      write(runs, 20, "new");
      runs.schedule(
          30, tx -> tx.schedule(notifying(), "b", parse(NOTICE, "b RAIL"), ofMillis(100)));
      runs.stop();

      runs.start(3, second, HiddenTablesEvolutionITCase::code);
      assertThat(
              runs.<List<String>>ask(
                  40,
                  keys -> {
                    keys.readIndex(byParcel(), byText()).readIndex(byId(), byValue());
                    PARCELS.forEach(text -> keys.read(byParcel(), parse(PARCEL, text)));
                    keys.read(byId(), "b");
                  },
                  HiddenTablesEvolutionITCase::describe))
          .containsExactly(
              "[b RAIL, d RAIL, f RAIL, a ROAD, c ROAD, e ROAD]",
              "[b, d, f, a, c, e]",
              "[old, old, old, old, old, old]",
              "b RAIL");
      runs.drain();

      assertThat(runs.outcomesOf("notify"))
          .startsWith("130 Notice[id=b, mode=RAIL, added=null]")
          .contains(
              "220 Notice[id=a, mode=ROAD, added=new]", "220 Notice[id=f, mode=RAIL, added=new]")
          .hasSize(1 + PARCELS.size());
    }
  }

  private static void write(Runs runs, long time, String state) throws Exception {
    runs.run(
        time,
        keys ->
            PARCELS.forEach(
                text ->
                    keys.write(byParcel(), parse(PARCEL, text))
                        .write(byId(), text.substring(0, 1))),
        tx -> {
          for (String text : PARCELS) {
            tx.put(byParcel(), parse(PARCEL, text), state);
            tx.put(byId(), text.substring(0, 1), parse(PARCEL, text));
          }
        });
  }

  private static List<String> describe(Transaction tx) {
    return List.of(
        tx.rangeBy(byParcel(), byText(), "new").keys().toList().toString(),
        tx.rangeBy(byId(), byValue()).keys().toList().toString(),
        PARCELS.stream()
            .map(text -> tx.findAsOf(byParcel(), parse(PARCEL, text), 15).orElseThrow())
            .toList()
            .toString(),
        tx.findAsOf(byId(), "b", 15).orElseThrow().toString());
  }

  private static Code code() {
    var notify = notifying();
    return Code.of(byParcel(notify), byId()).scheduling(notify);
  }

  private static Table<Object, String> byParcel() {
    return byParcel(notifying());
  }

  private static Table<Object, String> byParcel(TransactionFunction<Object, ?> notify) {
    return Table.of("by parcel", load(PARCEL), String.class)
        .withIndex(byText())
        .withHistory(Duration.ofDays(1))
        .withExpiry(ofMillis(200))
        .onExpiry(notify, (parcel, state) -> parse(NOTICE, parcel.toString()));
  }

  private static Table<String, Object> byId() {
    return Table.of("by id", String.class, load(PARCEL))
        .withIndex(byValue())
        .withHistory(Duration.ofDays(1));
  }

  private static Index<String> byText() {
    return Index.of("text", String.class, text -> text);
  }

  private static Index<Object> byValue() {
    return Index.unique("value", load(PARCEL), parcel -> parcel);
  }

  private static TransactionFunction<Object, ?> notifying() {
    return TransactionFunction.named("notify", load(NOTICE))
        .preProcess((notice, keys) -> {})
        .procedure((notice, tx) -> {});
  }

  private static Object parse(String className, String text) {
    try {
      return load(className).getMethod("parse", String.class).invoke(null, text);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(className, e);
    }
  }

  /** The client and the tasks each have a class loader of their own for a release. */
  @SuppressWarnings("unchecked")
  private static Class<Object> load(String className) {
    try {
      return (Class<Object>) Thread.currentThread().getContextClassLoader().loadClass(className);
    } catch (ClassNotFoundException e) {
      throw new LinkageError(className, e);
    }
  }
}
