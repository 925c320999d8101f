package io.flinktsp;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;

/** Sealed commands whose functions result in their places in the order, each in its own type. */
public final class Shop {
  public sealed interface Command {
    long id();
  }

  public record Buy(long id) implements Command {}

  public sealed interface Complaint extends Command {}

  public record Refund(long id) implements Complaint {}

  public record Swap(long id) implements Complaint {}

  public static final Table<Long, Long> COUNTS =
      Table.of("counts", Long.class, Long.class).withDefault(0L);

  public static final TransactionFunction<Buy, Outcome<Buy, Long>> BUY =
      declared("buy", Buy.class).procedure(Types.LONG, (buy, tx) -> count(tx));

  public static final TransactionFunction<Refund, Outcome<Refund, String>> REFUND =
      declared("refund", Refund.class)
          .procedure(Types.STRING, (refund, tx) -> Long.toString(count(tx)));

  public static final TransactionFunction<Swap, Outcome<Swap, List<Long>>> SWAP =
      declared("swap", Swap.class)
          .procedure(Types.LIST(Types.LONG), (swap, tx) -> new ArrayList<>(List.of(count(tx))));

  private static final long ALL = -1;

  private Shop() {}

  /** Has each command also write a row of its own, so that several shards take part. */
  public static <C extends Command> TransactionFunction.Declared<C> declared(
      String name, Class<C> type) {
    return TransactionFunction.named(name, type).preProcess(Shop::declare);
  }

  /** Returns how many transactions have counted before this one. */
  public static long count(Transaction tx) {
    long before = tx.get(COUNTS, ALL);
    tx.put(COUNTS, ALL, before + 1);
    return before;
  }

  /** Mixes the three kinds in no regular pattern. */
  public static Command command(long id) {
    return switch (Long.bitCount(id * 31) % 3) {
      case 0 -> new Buy(id);
      case 1 -> new Refund(id);
      default -> new Swap(id);
    };
  }

  /** Returns the outcome of a command that has run in the place that its id gives. */
  public static Outcome<? extends Command, ?> inItsPlace(Command command, long timestamp) {
    Object result =
        command instanceof Buy
            ? (Object) command.id()
            : command instanceof Refund ? Long.toString(command.id()) : List.of(command.id());
    return Outcome.committed(command, timestamp, result);
  }

  private static void declare(Command command, Keys keys) {
    if (command.id() < 0) {
      throw new IllegalArgumentException("negative id");
    }
    keys.write(COUNTS, command.id()).write(COUNTS, ALL);
  }
}
