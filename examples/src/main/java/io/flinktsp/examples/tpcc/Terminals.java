package io.flinktsp.examples.tpcc;

import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the requests, in the standard mix. Each depends only on the parameters and its number, so a
 * restored job makes the same ones again.
 */
public final class Terminals implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final int REQUESTS_PER_MILLISECOND = 10;
  private static final long START_MILLIS = Population.DATE.toEpochMilli() + 1;

  private final Parameters parameters;
  private final Skew skew;

  public Terminals(Parameters parameters) {
    this.parameters = parameters;
    this.skew = new Skew(parameters);
  }

  /** Returns the timestamp of a request. Ten in a row have the same. */
  public static long timestamp(long id) {
    return START_MILLIS + id / REQUESTS_PER_MILLISECOND;
  }

  /** Returns the class of a request, for less than it costs to make it. */
  public Class<? extends Request> kind(long id) {
    return drawKind(new Dice(parameters.seed(), id));
  }

  /** Returns the request with a number, which counts from 0. */
  public Request request(long id) {
    Dice dice = new Dice(parameters.seed(), id);
    Class<? extends Request> kind = drawKind(dice);
    return request(id, kind, dice.between(1, parameters.warehouses()), dice);
  }

  /** Returns a request from a terminal of the given warehouse. */
  public Request request(long id, int warehouse) {
    Dice dice = new Dice(parameters.seed(), id);
    return request(id, drawKind(dice), warehouse, dice);
  }

  private Request request(long id, Class<? extends Request> kind, int warehouse, Dice dice) {
    DistrictKey home = new DistrictKey(warehouse, district(dice));
    if (kind == Request.NewOrder.class) {
      return newOrder(id, home, dice);
    } else if (kind == Request.Payment.class) {
      return payment(id, home, dice);
    } else if (kind == Request.OrderStatus.class) {
      return new Request.OrderStatus(id, customerOf(home, dice));
    } else if (kind == Request.Delivery.class) {
      return new Request.Delivery(id, home.warehouse(), dice.between(1, 10));
    }
    return new Request.StockLevel(id, home, dice.between(10, 20));
  }

  private static Class<? extends Request> drawKind(Dice dice) {
    int percentile = dice.between(1, 100);
    if (percentile <= 45) {
      return Request.NewOrder.class;
    } else if (percentile <= 88) {
      return Request.Payment.class;
    } else if (percentile <= 92) {
      return Request.OrderStatus.class;
    }
    return percentile <= 96 ? Request.Delivery.class : Request.StockLevel.class;
  }

  private Request.NewOrder newOrder(long id, DistrictKey home, Dice dice) {
    int w = home.warehouse();
    int count = dice.between(5, 15);
    boolean mistyped = dice.percent(1);
    List<Request.Line> lines = new ArrayList<>(count);
    for (int number = 1; number <= count; number++) {
      int item = mistyped && number == count ? parameters.items() + 1 : skew.item(dice);
      int supplier = isRemote(parameters.remoteLinePercent(), dice) ? otherThan(w, dice) : w;
      lines.add(new Request.Line(item, supplier, dice.between(1, 10)));
    }
    return new Request.NewOrder(
        id, new CustomerKey(w, home.district(), skew.customer(dice)), lines);
  }

  private Request.Payment payment(long id, DistrictKey home, Dice dice) {
    DistrictKey residence =
        isRemote(parameters.remotePaymentPercent(), dice)
            ? new DistrictKey(otherThan(home.warehouse(), dice), district(dice))
            : home;
    return new Request.Payment(id, home, customerOf(residence, dice), dice.money(100, 500_000));
  }

  private Request.CustomerQuery customerOf(DistrictKey key, Dice dice) {
    return dice.percent(60)
        ? new Request.CustomerQuery(key.warehouse(), key.district(), null, skew.requestedName(dice))
        : new Request.CustomerQuery(key.warehouse(), key.district(), skew.customer(dice), null);
  }

  private boolean isRemote(int percent, Dice dice) {
    return parameters.warehouses() > 1 && dice.percent(percent);
  }

  private int otherThan(int warehouse, Dice dice) {
    int other = dice.between(1, parameters.warehouses() - 1);
    return other < warehouse ? other : other + 1;
  }

  private static int district(Dice dice) {
    return dice.between(1, Schema.DISTRICTS_PER_WAREHOUSE);
  }
}
