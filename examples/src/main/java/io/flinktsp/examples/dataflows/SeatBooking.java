package io.flinktsp.examples.dataflows;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Seats that are held for ten minutes and then paid for or freed. A payment names only its hold, so
 * it finds the seats in a row, and a follow-up declares them. The expiry is a timer in the same
 * order, so exactly one of the two wins.
 */
public final class SeatBooking {
  /** Asks for some seats, all or none. */
  public record Hold(long time, String id, List<String> seats) {}

  /** Pays for a hold. */
  public record Payment(long time, String hold) {}

  private static final Duration HOLD_TIME = Duration.ofMinutes(10);
  private static final TypeInformation<Hold> HOLD_TYPE =
      Types.POJO(
          Hold.class,
          Map.of("time", Types.LONG, "id", Types.STRING, "seats", Types.LIST(Types.STRING)));

  /** The hold that has each seat which is not free. */
  private static final Table<String, String> SEATS = Table.of("seats", Types.STRING, Types.STRING);

  /** The holds that are neither paid for nor over. */
  private static final Table<String, Hold> HOLDS = Table.of("holds", Types.STRING, HOLD_TYPE);

  static final TransactionFunction<Hold, Outcome<Hold, Void>> EXPIRE =
      settling("expire")
          .procedure(
              (hold, tx) -> {
                close(hold, tx);
                hold.seats.forEach(seat -> tx.delete(SEATS, seat));
              });

  static final TransactionFunction<Hold, Outcome<Hold, Void>> BOOK =
      settling("book")
          .procedure(
              (hold, tx) -> {
                close(hold, tx);
                hold.seats.forEach(seat -> tx.put(SEATS, seat, "sold to " + hold.id));
              });

  static final TransactionFunction<Hold, Outcome<Hold, Void>> HOLD =
      settling("hold")
          .schedules(EXPIRE, HOLD_TIME)
          .procedure(
              (hold, tx) -> {
                if (tx.find(HOLDS, hold.id).isPresent()) {
                  tx.abort("a hold with this id is open");
                }
                for (String seat : hold.seats) {
                  tx.find(SEATS, seat)
                      .ifPresent(holder -> tx.abort("seat " + seat + " is " + holder));
                  tx.put(SEATS, seat, "held by " + hold.id);
                }
                tx.put(HOLDS, hold.id, hold);
                tx.schedule(EXPIRE, hold, HOLD_TIME);
              });

  static final TransactionFunction<Payment, Outcome<Payment, Void>> PAY =
      TransactionFunction.named("pay", Payment.class)
          .preProcess((payment, keys) -> keys.read(HOLDS, payment.hold))
          .schedules(BOOK, Duration.ZERO)
          .procedure(
              (payment, tx) ->
                  tx.find(HOLDS, payment.hold)
                      .ifPresentOrElse(
                          hold -> tx.schedule(BOOK, hold, Duration.ZERO),
                          () -> tx.abort("no such hold is open")));

  private SeatBooking() {}

  /** Runs the two streams on shared tables. */
  public static TransactionalOperator runOn(DataStream<Hold> holds, DataStream<Payment> payments) {
    return TransactionalOperator.builder("seats")
        .tables(SEATS, HOLDS)
        .input(holds, HOLD)
        .input(payments, PAY)
        .build();
  }

  private static TransactionFunction.Declared<Hold> settling(String name) {
    return TransactionFunction.named(name, HOLD_TYPE)
        .preProcess(
            (hold, keys) -> {
              keys.write(HOLDS, hold.id);
              hold.seats.forEach(seat -> keys.write(SEATS, seat));
            });
  }

  /** A follow-up must look again: the hold may have ended, and its id may be another's by now. */
  private static void close(Hold hold, Transaction tx) {
    if (tx.find(HOLDS, hold.id)
        .filter(open -> open.time == hold.time && open.seats.equals(hold.seats))
        .isEmpty()) {
      tx.abort("the hold has ended");
    }
    tx.delete(HOLDS, hold.id);
  }
}
