package io.flinktsp.benchmarks.answers;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;

/** The table and functions of the {@link Service}. */
public final class Cards {
  static final Table<Long, Long> USES = Table.of("uses", Long.class, Long.class);

  private static final Duration VALIDITY = Duration.ofDays(1_000);

  private static final TransactionFunction<Long, Outcome<Long, Void>> EXPIRE =
      TransactionFunction.named("expire", Long.class)
          .preProcess((card, keys) -> keys.write(USES, card))
          .procedure((card, tx) -> tx.delete(USES, card));

  static final TransactionFunction<Request, Outcome<Request, Long>> SERVE =
      TransactionFunction.named("serve", Request.class)
          .preProcess((request, keys) -> request.cards().forEach(card -> keys.write(USES, card)))
          .idempotent(Request::id, request -> Long.toString(request.card), Duration.ofMinutes(10))
          .schedules(EXPIRE, VALIDITY)
          .procedure(Types.LONG, Cards::serve);

  /**
   * Uses a card.
   *
   * @param issued if not 0, so many cards from this one on are issued instead, each with a timer
   *     for its expiry
   */
  public record Request(String id, long card, int issued) {
    LongStream cards() {
      return LongStream.range(card, card + Math.max(1, issued));
    }
  }

  private Cards() {}

  private static long serve(Request request, Transaction tx) {
    if (request.issued == 0) {
      long uses = tx.get(USES, request.card) + 1;
      tx.put(USES, request.card, uses);
      return uses;
    }
    request
        .cards()
        .forEach(
            card -> {
              tx.put(USES, card, 0L);
              tx.schedule(EXPIRE, card, VALIDITY);
            });
    return 0;
  }
}
