package io.flinktsp.examples.dataflows;

import io.flinktsp.examples.dataflows.Leaderboard.Podium;
import io.flinktsp.examples.dataflows.Leaderboard.Standings;
import io.flinktsp.examples.dataflows.Leaderboard.Vote;
import io.flinktsp.examples.workloads.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;

/**
 * The {@link Leaderboard}'s rules in plain Java, to check it against. It really deletes the votes
 * that are handed back.
 */
public final class SerialShow implements Workload.Serial<Vote> {
  private final int votesPerRound;
  private final Map<Long, Integer> ballots = new HashMap<>();
  private final long[] votes = new long[Leaderboard.CONTESTANTS];
  private final long[] recent = new long[Leaderboard.CONTESTANTS];
  private final Queue<Integer> latest = new ArrayDeque<>();

  // These two stay sorted, best first.
  private final List<Integer> running = everybody();
  private final List<Integer> trending = everybody();
  private long valid;

  /** Takes what the {@link Leaderboard} was given. */
  public SerialShow(int votesPerRound) {
    this.votesPerRound = votesPerRound;
  }

  /**
   * Returns the {@linkplain Standings#code code} of the standings, or {@link Workload#REJECTED}.
   */
  @Override
  public long apply(Vote vote) {
    if (!running.contains(vote.contestant())
        || ballots.putIfAbsent(vote.phone(), vote.contestant()) != null) {
      return Workload.REJECTED;
    }
    votes[vote.contestant()]++;
    recent[vote.contestant()]++;
    latest.add(vote.contestant());
    if (latest.size() > Leaderboard.TREND_VOTES) {
      recent[latest.remove()]--;
    }
    running.sort(by(votes));
    trending.sort(by(recent));
    int last = running.size() - 1;
    long code =
        new Standings(podium(running, 0, 1), podium(running, last, -1), podium(trending, 0, 1))
            .code();
    if (++valid % votesPerRound == 0) {
      Integer loser = running.remove(last);
      ballots.values().removeIf(loser::equals);
      if (running.size() == 1) {
        ballots.clear();
        Arrays.fill(votes, 0);
        running.clear();
        running.addAll(everybody());
      }
    }
    return code;
  }

  private static Comparator<Integer> by(long[] counts) {
    return (a, b) -> counts[a] != counts[b] ? Long.compare(counts[b], counts[a]) : a.compareTo(b);
  }

  private static Podium podium(List<Integer> order, int from, int step) {
    return new Podium(
        order.get(from),
        order.get(from + step),
        order.size() > 2 ? order.get(from + 2 * step) : Leaderboard.NOBODY);
  }

  private static List<Integer> everybody() {
    return new ArrayList<>(IntStream.range(0, Leaderboard.CONTESTANTS).boxed().toList());
  }
}
