package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.transfers.Transfer;
import io.flinktsp.benchmarks.transfers.Transfers;
import io.flinktsp.examples.dataflows.Leaderboard;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;

/** Builds each alternative. All emit the same outcomes as the library, and spend the same cost. */
public final class Baselines {
  private static final TypeInformation<Outcome<Request, Long>> OUTCOMES =
      Outcome.type(TypeInformation.of(Request.class), Types.LONG);

  private Baselines() {}

  /** One {@code map} over hash maps: no ordering and no saved state. */
  public static DataStream<Outcome<Request, Long>> unsafeMap(
      DataStream<Request> requests, Cost cost) {
    return requests.map(new UnsafeMap(cost), OUTCOMES).setParallelism(1);
  }

  /** The same for typed transfers. */
  public static DataStream<Outcome<Transfer, Long>> unsafeMap(
      DataStream<Transfer> events, Transfers transfers) {
    return events
        .map(new UnsafeAccounts(transfers), Outcome.type(events.getType(), Types.LONG))
        .setParallelism(1);
  }

  /** A constant key, a timer for each timestamp, and {@code MapState}. */
  public static DataStream<Outcome<Request, Long>> handWritten(
      DataStream<Request> requests, Cost cost) {
    return onOneKey(
        requests, new HandWritten<>(requests.getType(), context -> new StateLedger(context, cost)));
  }

  /** The same for typed transfers. */
  public static DataStream<Outcome<Transfer, Long>> handWritten(
      DataStream<Transfer> events, Transfers transfers) {
    return onOneKey(
        events,
        new HandWritten<>(events.getType(), context -> new StateAccounts(context, transfers)));
  }

  /** A constant key, one timer for each watermark, and {@code MapState}. */
  public static DataStream<Outcome<Request, Long>> handBatched(
      DataStream<Request> requests, Cost cost) {
    return onOneKey(
        requests, new HandBatched<>(requests.getType(), context -> new StateLedger(context, cost)));
  }

  /** The same for typed transfers. */
  public static DataStream<Outcome<Transfer, Long>> handBatched(
      DataStream<Transfer> events, Transfers transfers) {
    return onOneKey(
        events,
        new HandBatched<>(events.getType(), context -> new StateAccounts(context, transfers)));
  }

  /** Redis with a lock for each key, at the job's parallelism. */
  public static DataStream<Outcome<Request, Long>> redisLocks(
      DataStream<Request> requests, Cost cost, int port) {
    return requests.map(new RedisLocks(cost, port), OUTCOMES);
  }

  /** Redis with no isolation, at the job's parallelism. */
  public static DataStream<Outcome<Request, Long>> redisNoLocks(
      DataStream<Request> requests, Cost cost, int port) {
    return requests.map(new RedisNoLocks(cost, port), OUTCOMES);
  }

  /** Redis with one Lua script for each event, pipelined. */
  public static DataStream<Outcome<Request, Long>> redisLua(
      DataStream<Request> requests, Cost cost, int port) {
    return requests
        .transform("redis-lua", OUTCOMES, new RedisLua<>(new LedgerScript(cost), port))
        .setParallelism(1);
  }

  /** The same for the leaderboard. */
  public static DataStream<Outcome<Leaderboard.Vote, Long>> redisLeaderboard(
      DataStream<Leaderboard.Vote> votes, int votesPerRound, int port) {
    return votes
        .transform(
            "redis-lua",
            Outcome.type(votes.getType(), Types.LONG),
            new RedisLua<>(new LeaderboardScript(votesPerRound), port))
        .setParallelism(1);
  }

  /** Spends the cost once for each of the request's row operations. */
  public static void pay(Cost cost, Request request) {
    if (cost.steps() > 0) {
      for (int operation = 0; operation < request.operations(); operation++) {
        cost.spend(operation);
      }
    }
  }

  static Outcome<Request, Long> committed(Request request, long result) {
    return Outcome.committed(request, request.index(), result);
  }

  static Outcome<Request, Long> rejected(Request request) {
    return Outcome.rejected(request, request.index(), StreamingLedger.SHORT);
  }

  private static <E> DataStream<Outcome<E, Long>> onOneKey(
      DataStream<E> events, KeyedProcessFunction<Integer, E, Outcome<E, Long>> function) {
    return events
        .keyBy(event -> 0, Types.INT)
        .process(function, Outcome.type(events.getType(), Types.LONG))
        .setParallelism(1);
  }
}
