package io.flinktsp.examples.dataflows;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * The game show of the S-Store paper. A phone has one vote. Each valid vote updates the top, bottom
 * and trending three. At intervals the last contestant leaves, and those who voted for them may
 * vote again. When one is left, a new season begins.
 *
 * <p>The three procedures are one nested transaction, so nobody sees a vote half counted.
 */
public final class Leaderboard {
  /** How many take part. They are numbered from 0. */
  public static final int CONTESTANTS = 25;

  /** How many of the latest votes make the trend. */
  public static final int TREND_VOTES = 100;

  /** Fills a place that no contestant has. */
  public static final int NOBODY = -1;

  /** A text message, whose index is its timestamp. */
  public record Vote(long index, long phone, int contestant) implements Workload.Event {}

  /** One contestant's votes in this season, and among the latest. */
  public record Contestant(boolean running, long votes, int recent) {}

  /** Three contestants. */
  public record Podium(int first, int second, int third) {}

  /**
   * Of two with equal votes, the lower number ranks higher. The bottom three begin with the last.
   */
  public record Standings(Podium top, Podium bottom, Podium trending) {
    /** Returns a number that stands for all nine places. */
    public long code() {
      long code = 0;
      for (Podium podium : List.of(top, bottom, trending)) {
        code = ((code * 32 + podium.first + 1) * 32 + podium.second + 1) * 32 + podium.third + 1;
      }
      return code;
    }
  }

  /** Who has left, with how many votes, and the winner if that has ended the season. */
  public record Elimination(int loser, long votesHandedBack, int winner) {}

  /** Each phone's last ballot: its season times {@link #CONTESTANTS}, plus its choice. */
  private static final Table<Long, Long> BALLOTS =
      Table.of("ballots", Types.LONG, Types.LONG).withDefault(-1L);

  private static final Table<Integer, Contestant> FIELD =
      Table.of("contestants", Integer.class, Contestant.class).unpartitioned();
  private static final Table<Long, Long> SHOW =
      Table.of("show", Types.LONG, Types.LONG).withDefault(0L);

  /** The row that counts the valid votes, from which follow the round and the season. */
  private static final long VOTES = 0;

  private static final SlidingWindow<Integer> TREND =
      SlidingWindow.ofCount("trend", Types.INT, TREND_VOTES, 1)
          .withTrigger(
              (entered, left, tx) -> {
                entered.forEach(contestant -> add(tx, contestant, 0, 1));
                left.forEach(contestant -> add(tx, contestant, 0, -1));
              });

  private final TransactionFunction<Vote, Outcome<Vote, Long>> validate;
  private final TransactionFunction<Vote, Outcome<Vote, Standings>> count;
  private final TransactionFunction<Integer, Outcome<Integer, Elimination>> eliminate;

  /**
   * Makes a show in which somebody leaves after every so many valid votes. The paper has 20,000.
   */
  public Leaderboard(int votesPerRound) {
    var eliminating =
        TransactionFunction.named("eliminate", Types.INT)
            .interior()
            .procedure(TypeInformation.of(Elimination.class), Leaderboard::sendHome);
    var counting =
        TransactionFunction.named("count", Vote.class)
            .interior()
            .owns(TREND)
            .nests(eliminating)
            .procedure(
                TypeInformation.of(Standings.class),
                (vote, tx) -> {
                  add(tx, vote.contestant, 1, 0);
                  tx.append(TREND, vote.contestant);
                  Standings standings = rank(tx);
                  if (tx.get(SHOW, VOTES) % votesPerRound == 0) {
                    tx.emit(eliminating, standings.bottom.first);
                  }
                  return standings;
                });
    validate =
        TransactionFunction.named("validate", Vote.class)
            .preProcess(
                (vote, keys) -> keys.write(BALLOTS, vote.phone).write(SHOW, VOTES).writeAll(FIELD))
            .nests(counting)
            .procedure(
                Types.LONG,
                (vote, tx) -> {
                  long earlier = tx.get(SHOW, VOTES);
                  if (earlier == 0) {
                    openSeason(tx);
                  }
                  long season = earlier / ((CONTESTANTS - 1L) * votesPerRound);
                  String fault = faultOf(vote, season, tx);
                  if (fault != null) {
                    return tx.abort(fault);
                  }
                  tx.put(BALLOTS, vote.phone, season * CONTESTANTS + vote.contestant);
                  tx.put(SHOW, VOTES, earlier + 1);
                  tx.emit(counting, vote);
                  return earlier + 1;
                });
    count = counting;
    eliminate = eliminating;
  }

  /** Returns a made-up vote, from one of a million phones. Low numbers are the favourites. */
  public static Vote vote(long index) {
    SplittableRandom random = new SplittableRandom(index);
    return new Vote(
        index, random.nextInt(1_000_000), random.nextInt(1 + random.nextInt(CONTESTANTS)));
  }

  /**
   * Returns the function that takes the votes. A valid one's result is how many there have been.
   */
  public TransactionFunction<Vote, Outcome<Vote, Long>> validate() {
    return validate;
  }

  /** Returns the function that has the standings after each valid vote. */
  public TransactionFunction<Vote, Outcome<Vote, Standings>> count() {
    return count;
  }

  /** Returns the function that ends a round. */
  public TransactionFunction<Integer, Outcome<Integer, Elimination>> eliminate() {
    return eliminate;
  }

  /** Returns the tables, which start empty. */
  public static Table<?, ?>[] tables() {
    return new Table<?, ?>[] {BALLOTS, FIELD, SHOW};
  }

  /** Runs the show on a stream of votes. */
  public TransactionalOperator runOn(DataStream<Vote> votes) {
    return TransactionalOperator.builder("leaderboard")
        .tables(tables())
        .input(votes, validate)
        .build();
  }

  /**
   * A ballot for somebody who has left counts as none, which hands all their votes back at once.
   */
  private static @Nullable String faultOf(Vote vote, long season, Transaction tx) {
    if (!isRunning(tx, vote.contestant)) {
      return "not in the running";
    }
    long ballot = tx.get(BALLOTS, vote.phone);
    boolean stands =
        Math.floorDiv(ballot, CONTESTANTS) == season
            && isRunning(tx, Math.floorMod(ballot, CONTESTANTS));
    return stands ? "this phone has voted" : null;
  }

  private static Standings rank(Transaction tx) {
    Ranking top = new Ranking();
    Ranking bottom = new Ranking();
    Ranking trending = new Ranking();
    tx.scan(FIELD)
        .forEach(
            row -> {
              Contestant contestant = row.getValue();
              trending.offer(row.getKey(), contestant.recent);
              if (contestant.running) {
                top.offer(row.getKey(), contestant.votes);
                bottom.offer(row.getKey(), row.getKey() - contestant.votes * CONTESTANTS);
              }
            });
    return new Standings(top.podium(), bottom.podium(), trending.podium());
  }

  private static Elimination sendHome(Integer loser, Transaction tx) {
    Contestant leaving = tx.get(FIELD, loser);
    tx.put(FIELD, loser, new Contestant(false, 0, leaving.recent));
    Podium top = rank(tx).top;
    if (top.second != NOBODY) {
      return new Elimination(loser, leaving.votes, NOBODY);
    }

    openSeason(tx);
    return new Elimination(loser, leaving.votes, top.first);
  }

  private static void openSeason(Transaction tx) {
    for (int number = 0; number < CONTESTANTS; number++) {
      tx.put(
          FIELD,
          number,
          new Contestant(true, 0, tx.find(FIELD, number).map(Contestant::recent).orElse(0)));
    }
  }

  private static boolean isRunning(Transaction tx, int number) {
    return tx.find(FIELD, number).map(Contestant::running).orElse(false);
  }

  private static void add(Transaction tx, int number, int votes, int recent) {
    Contestant old = tx.get(FIELD, number);
    tx.put(FIELD, number, new Contestant(old.running, old.votes + votes, old.recent + recent));
  }
}
