package io.flinktsp.benchmarks.trial;

import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.baselines.Baselines;
import io.flinktsp.examples.dataflows.Leaderboard;
import io.flinktsp.examples.dataflows.Leaderboard.Vote;
import io.flinktsp.examples.dataflows.SerialShow;
import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The {@link Leaderboard}'s events. A valid vote's result stands for the three boards after it. */
record Votes() implements Requests<Vote> {
  private static final int PER_ROUND = 20_000;

  @Override
  public Vote get(long index) {
    return Leaderboard.vote(index);
  }

  @Override
  public TypeInformation<Vote> type() {
    return TypeInformation.of(Vote.class);
  }

  @Override
  public Workload.Serial<Vote> serial() {
    return new SerialShow(PER_ROUND);
  }

  @Override
  public List<DataStream<Outcome<Vote, Long>>> outcomes(
      Contender system, DataStream<Vote> votes, int port) {
    return switch (system) {
      case TSP, TSP_1_WORKER, TSP_2_SHARDS -> ofLibrary(votes);
      case REDIS_LUA -> List.of(Baselines.redisLeaderboard(votes, PER_ROUND, port));
      case NOOP -> List.of();
      default -> throw new IllegalArgumentException(system + " has no leaderboard");
    };
  }

  private static List<DataStream<Outcome<Vote, Long>>> ofLibrary(DataStream<Vote> votes) {
    Leaderboard show = new Leaderboard(PER_ROUND);
    TransactionalOperator operator = show.runOn(votes);
    return List.of(
        operator.outcomes(show.validate()).filter(outcome -> !outcome.isCommitted()),
        operator
            .outcomes(show.count())
            .map(
                counted ->
                    Outcome.committed(
                        counted.event(),
                        counted.timestamp(),
                        requireNonNull(counted.result()).code()),
                show.validate().outputType()));
  }
}
