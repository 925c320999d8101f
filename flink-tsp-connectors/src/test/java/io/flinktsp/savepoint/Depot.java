package io.flinktsp.savepoint;

import static io.flinktsp.savepoint.DepotTables.BASKETS;
import static io.flinktsp.savepoint.DepotTables.COLOURS;
import static io.flinktsp.savepoint.DepotTables.LOTS;
import static io.flinktsp.savepoint.DepotTables.NAMES;
import static io.flinktsp.savepoint.DepotTables.PAINTS;
import static io.flinktsp.savepoint.DepotTables.RECENT;
import static io.flinktsp.savepoint.DepotTables.SERIALS;
import static io.flinktsp.savepoint.DepotTables.SHIPPED;
import static io.flinktsp.savepoint.DepotTables.TOTALS;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Batching;
import io.flinktsp.api.Keys;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Stage;
import io.flinktsp.savepoint.DepotTables.Basket;
import io.flinktsp.savepoint.DepotTables.ByItem;
import io.flinktsp.window.KeyedWindows;
import io.flinktsp.window.WindowOutput;
import io.flinktsp.window.Windowed;
import io.flinktsp.window.Windows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job that has keys of every type in every kind of state. It writes its outcomes to the sink
 * {@code outcomes}, and its windows' results to {@code windows}. Kept savepoints hold the names and
 * types in here, so those can neither move nor change.
 */
public final class Depot {
  /** The event of all functions. */
  public record Order(String id, int item, long amount) {}

  static final String NAME = "depot";
  static final int INPUTS = 3;

  private static final Duration REFUND_DELAY = Duration.ofMillis(200);
  private static final SlidingWindow<Order> LATEST =
      SlidingWindow.ofCount("latest", TypeInformation.of(Order.class), 4, 4);
  private static final Windows SLIDING =
      Windows.sliding(Duration.ofMillis(200), Duration.ofMillis(100));

  /** Adds to an item's totals. Returns the total, the basket and the recent purchase before it. */
  private static final TransactionFunction<Order, Outcome<Order, String>> BUY =
      TransactionFunction.named("buy", Order.class)
          .preProcess(
              (order, keys) -> {
                declare(keys, TOTALS, order);
                declare(keys, List.of(RECENT, BASKETS), order);
              })
          .idempotent(Order::id, order -> order.item() + " " + order.amount(), Duration.ofDays(1))
          .procedure(Types.STRING, Depot::buy);

  /** Takes from an item's totals, and returns what is left. */
  private static final TransactionFunction<Order, Outcome<Order, String>> REFUND =
      TransactionFunction.named("refund", Order.class)
          .preProcess((order, keys) -> declare(keys, TOTALS, order))
          .procedure(Types.STRING, (order, tx) -> add(tx, TOTALS, order.item(), -order.amount()));

  /** Adds to the unpartitioned tables and sets a timer. Returns their count and the window. */
  private static final TransactionFunction<Order, Outcome<Order, String>> SHIP =
      TransactionFunction.named("ship", Order.class)
          .preProcess((order, keys) -> declare(keys, SHIPPED, order))
          .batched(Batching.byCount(3, Duration.ofMillis(500)))
          .owns(LATEST)
          .schedules(REFUND, REFUND_DELAY)
          .procedure(
              Types.STRING,
              (order, tx) -> {
                tx.append(LATEST, order);
                tx.schedule(REFUND, order, REFUND_DELAY);
                return add(tx, SHIPPED, order.item(), order.amount())
                    + " "
                    + tx.contents(LATEST).stream().map(Order::id).toList();
              });

  /** Returns an item's total, and what scans of the unpartitioned tables find for it. */
  private static final TransactionFunction<Order, Outcome<Order, String>> AUDIT =
      TransactionFunction.named("audit", Order.class)
          .preProcess(
              (order, keys) -> {
                declare(keys, TOTALS, order);
                SHIPPED.forEach(rows -> keys.readAll(rows.table()));
              })
          .procedure(
              Types.STRING,
              (order, tx) ->
                  add(tx, TOTALS, order.item(), 0)
                      + " "
                      + SHIPPED.stream().flatMap(rows -> scan(tx, rows, order).stream()).toList());

  /** In the order of their inputs. */
  static final List<TransactionFunction<?, ?>> FUNCTIONS = List.of(BUY, SHIP, AUDIT);

  private Depot() {}

  /** Builds the job, with a command log if a folder is given. */
  static StreamExecutionEnvironment addTo(
      StreamExecutionEnvironment env, Stage stage, Optional<Path> log) throws IOException {
    DataStream<Order> buys = stage.source(env, 0, BUY.eventType());
    DataStream<Order> ships = stage.source(env, 1, SHIP.eventType());
    var builder =
        TransactionalOperator.builder(NAME)
            .tables(DepotTables.tables().toArray(Table<?, ?>[]::new))
            .input(buys, BUY)
            .input(ships, SHIP)
            .input(stage.source(env, 2, AUDIT.eventType()), AUDIT);
    TransactionalOperator depot =
        (log.isPresent() ? builder.logCommands(LogScope.ALL) : builder).build();
    if (log.isPresent()) {
      CommandLog.at(log.get().toString()).record(depot);
    }

    List<DataStream<String>> outcomes = new ArrayList<>();
    for (var function : List.of(BUY, SHIP, REFUND, AUDIT)) {
      String name = function.name();
      outcomes.add(
          depot
              .outcomes(function)
              .map(
                  o -> name + " " + o.event().id() + " " + o.status() + " " + o.first().result(),
                  Types.STRING));
    }
    stage.sink("outcomes", union(outcomes));
    stage.sink("windows", windows(buys, ships));
    return env;
  }

  static DataStream<String> windows(DataStream<Order> buys, DataStream<Order> ships) {
    var pairs =
        Windows.tumbling(Duration.ofSeconds(1))
            .byKey(buys, order -> PAINTS.key(order.item()), PAINTS.table().keyType())
            .join(
                "pairs",
                ships,
                order -> PAINTS.key(order.item()),
                (buy, ship) -> "pair " + buy.id() + " " + ship.id(),
                Types.STRING);
    return union(
        List.of(
            pairs.results(),
            lines("lot-sum", LOTS, byKey(buys, LOTS).sum("lot-sum", Order::amount)),
            lines("serial-sum", SERIALS, byKey(buys, SERIALS).sum("serial-sum", Order::amount)),
            lines("top", COLOURS, byKey(buys, COLOURS).topK("top", 2, Order::amount)),
            lines("median", NAMES, byKey(buys, NAMES).median("median", Order::amount))));
  }

  /** Functions capture a table's name, because not all keys are serializable. */
  @SuppressWarnings("unchecked") // The name is that of a table with such keys.
  private static <K> KeyedWindows<Order, K> byKey(DataStream<Order> orders, ByItem<K, ?> like) {
    String table = like.table().name();
    return SLIDING.byKey(
        orders, order -> (K) DepotTables.named(table).key(order.item()), like.table().keyType());
  }

  private static <K, V> DataStream<String> lines(
      String name, ByItem<K, ?> like, WindowOutput<Windowed<K, V>, Order> output) {
    String table = like.table().name();
    return output
        .results()
        .map(
            result ->
                "%s %s %s %s"
                    .formatted(
                        name,
                        result.start(),
                        DepotTables.named(table).itemOf(result.key()),
                        result.value()),
            Types.STRING);
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  static DataStream<String> union(List<DataStream<String>> streams) {
    return streams.stream().reduce((first, second) -> first.union(second)).orElseThrow();
  }

  private static String buy(Order order, Transaction tx) {
    int item = order.item();
    Basket old = tx.find(BASKETS.table(), BASKETS.key(item)).orElse(new Basket(List.of(), 0));
    List<String> orders = new ArrayList<>(old.orders());
    orders.add(order.id());
    tx.put(BASKETS.table(), BASKETS.key(item), new Basket(orders, old.amount() + order.amount()));
    String recent = tx.find(RECENT.table(), RECENT.key(item)).orElse("none");
    tx.put(RECENT.table(), RECENT.key(item), order.id());
    return add(tx, TOTALS, item, order.amount()) + " " + orders + " " + recent;
  }

  private static void declare(Keys keys, List<? extends ByItem<?, ?>> tables, Order order) {
    tables.forEach(rows -> declare(keys, rows, order.item()));
  }

  private static <K> void declare(Keys keys, ByItem<K, ?> rows, int item) {
    keys.write(rows.table(), rows.key(item));
  }

  /** Returns the first table's new value, and names each other table that differs from it. */
  private static String add(Transaction tx, List<ByItem<?, Long>> tables, int item, long amount) {
    long first = add(tx, tables.get(0), item, amount);
    StringBuilder result = new StringBuilder().append(first);
    for (ByItem<?, Long> rows : tables.subList(1, tables.size())) {
      long value = add(tx, rows, item, amount);
      if (value != first) {
        result.append(' ').append(rows.table().name()).append('=').append(value);
      }
    }
    return result.toString();
  }

  private static <K> long add(Transaction tx, ByItem<K, Long> rows, int item, long amount) {
    long value = tx.get(rows.table(), rows.key(item)) + amount;
    tx.put(rows.table(), rows.key(item), value);
    return value;
  }

  private static <K> List<Long> scan(Transaction tx, ByItem<K, Long> rows, Order order) {
    return tx.scan(rows.table())
        .filter(row -> rows.itemOf(row.getKey()) == order.item())
        .map(Map.Entry::getValue)
        .toList();
  }
}
