package io.flinktsp.examples.workloads;

import static io.flinktsp.examples.workloads.Results.fold;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Operand;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * Online Bidding: bids buy from one item's stock, alterations set the prices of many items, and
 * top-ups restock many, in the ratio 6 : 1 : 1. The result folds the price and the quantity that
 * each operation left.
 */
public final class OnlineBidding implements Workload<OnlineBidding.Trade> {
  private static final long serialVersionUID = 1L;
  private static final String REFUSED = "the bid is too low, the stock short or an amount zero";
  private static final Item INITIAL = new Item(50, 100);
  private static final Table<Long, Item> ITEMS =
      Table.of("items", Long.class, Item.class).withDefault(INITIAL);

  private final Knobs knobs;
  private final KeyPicker picker;

  /** Makes the workload. */
  public OnlineBidding(Knobs knobs) {
    knobs.requireOneRead("Online Bidding");
    this.knobs = knobs;
    this.picker = new KeyPicker(knobs);
  }

  /** What is on offer. */
  public record Item(long price, long quantity) {
    long summary() {
      return fold(price, quantity);
    }
  }

  /** The kinds of trade. */
  public enum Kind {
    BID,
    ALTER,
    TOP
  }

  /**
   * A request.
   *
   * @param amounts for each item: the quantity bid for, the new price, or the quantity added
   * @param offer the price that a bid offers
   */
  @SuppressWarnings("ArrayRecordComponent") // Flink would hand a list to Kryo.
  public record Trade(long index, Kind kind, long[] items, long[] amounts, long offer)
      implements Event {
    Item apply(int nth, Item item, Cost cost) {
      long quantity = cost.spend(item.quantity);
      return switch (kind) {
        case BID -> new Item(item.price, quantity - amounts[nth]);
        case ALTER -> new Item(amounts[nth], quantity);
        case TOP -> new Item(item.price, quantity + amounts[nth]);
      };
    }

    boolean allows(int nth, Item after) {
      return amounts[nth] > 0 && after.quantity >= 0 && (kind != Kind.BID || offer >= after.price);
    }
  }

  @Override
  public Knobs knobs() {
    return knobs;
  }

  @Override
  public List<Table<Long, ?>> tables() {
    return List.of(ITEMS);
  }

  @Override
  public Trade event(long index) {
    Draws draws = new Draws(knobs.seed(), index);
    boolean doomed = draws.chance(knobs.abortRatio());
    int eighth = draws.between(1, 8);
    Kind kind = eighth <= 6 ? Kind.BID : eighth == 7 ? Kind.ALTER : Kind.TOP;
    long[] items = picker.keys(draws, kind == Kind.BID ? 1 : knobs.length());
    long[] amounts = new long[items.length];
    for (int nth = 0; nth < amounts.length; nth++) {
      // Top-ups are small, so that stock stays scarce however long the run.
      amounts[nth] = draws.between(1, kind == Kind.TOP ? 10 : 100);
    }
    if (doomed) {
      amounts[amounts.length - 1] = 0;
    }
    return new Trade(index, kind, items, amounts, draws.between(1, 100));
  }

  @Override
  public TransactionFunction<Trade, Outcome<Trade, Long>> function(Style style) {
    Cost cost = knobs.cost();
    var declared =
        TransactionFunction.named("trade", Trade.class).preProcess(OnlineBidding::declare);
    return switch (style) {
      case PROCEDURE -> declared.procedure(Types.LONG, (trade, tx) -> run(trade, tx, cost));
      case OPERATIONS -> declared.operations(Types.LONG, (trade, ops) -> plan(trade, ops, cost));
    };
  }

  private static void declare(Trade trade, Keys keys) {
    for (long item : trade.items) {
      keys.write(ITEMS, item);
    }
  }

  private static @Nullable Long run(Trade trade, Transaction tx, Cost cost) {
    long result = 0;
    for (int nth = 0; nth < trade.items.length; nth++) {
      Item after = trade.apply(nth, tx.get(ITEMS, trade.items[nth]), cost);
      if (!trade.allows(nth, after)) {
        return tx.abort(REFUSED);
      }
      tx.put(ITEMS, trade.items[nth], after);
      result = fold(result, after.summary());
    }
    return result;
  }

  private static Operand<Long> plan(Trade trade, Operations ops, Cost cost) {
    List<Operand<Long>> summaries = new ArrayList<>(trade.items.length);
    for (int i = 0; i < trade.items.length; i++) {
      int nth = i;
      summaries.add(
          ops.modify(ITEMS, trade.items[nth], item -> trade.apply(nth, item, cost))
              .ensure(after -> trade.allows(nth, after), REFUSED)
              .map(Item::summary));
    }
    return ops.all(summaries).map(Results::foldAll);
  }

  @Override
  public Serial<Trade> serial() {
    long[] prices = new long[knobs.keys()];
    long[] quantities = new long[knobs.keys()];
    Arrays.fill(prices, INITIAL.price);
    Arrays.fill(quantities, INITIAL.quantity);
    return trade -> {
      for (long amount : trade.amounts) {
        if (amount <= 0) {
          return REJECTED;
        }
      }
      long result = 0;
      for (int nth = 0; nth < trade.items.length; nth++) {
        int item = (int) trade.items[nth];
        long amount = trade.amounts[nth];
        switch (trade.kind) {
          case BID -> {
            if (trade.offer < prices[item] || quantities[item] < amount) {
              return REJECTED;
            }
            quantities[item] -= amount;
          }
          case ALTER -> prices[item] = amount;
          case TOP -> quantities[item] += amount;
        }
        result = fold(result, fold(prices[item], quantities[item]));
      }
      return result;
    };
  }
}
