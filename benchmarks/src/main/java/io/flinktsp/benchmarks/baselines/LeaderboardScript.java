package io.flinktsp.benchmarks.baselines;

import io.flinktsp.examples.dataflows.Leaderboard;
import io.flinktsp.examples.dataflows.Leaderboard.Vote;
import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/**
 * The {@link Leaderboard} in Lua. Sorted sets keep the boards, with the contestant's number in the
 * low part of each score to break ties. One read decides whether a vote is valid, since those who
 * have left are bits of one number. As in the library's version, their ballots simply stop
 * counting.
 */
record LeaderboardScript(int votesPerRound) implements RedisLua.Script<Vote> {
  @Override
  public String text() {
    return """
        local field, trendVotes, round, rejected = %d, %d, %d, %d
        local function open(board)
          for n = 0, field - 1 do redis.call('ZADD', board, 31 - n, n) end
        end
        local choice = tonumber(ARGV[1])
        local rows = redis.call('MGET', KEYS[1], 'season', 'out')
        if not rows[2] then
          open('statistics') open('trend') redis.call('SET', 'season', '0')
        end
        local ballot, season, out = tonumber(rows[1] or -1), tonumber(rows[2] or 0), tonumber(rows[3] or 0)
        if bit.band(out, 2 ^ choice) ~= 0
            or (math.floor(ballot / field) == season and bit.band(out, 2 ^ (ballot %% field)) == 0) then
          return rejected
        end
        redis.call('SET', KEYS[1], season * field + choice)
        redis.call('ZINCRBY', 'statistics', '32', ARGV[1])
        redis.call('ZINCRBY', 'trend', '32', ARGV[1])
        if redis.call('RPUSH', 'latest', ARGV[1]) > trendVotes then
          redis.call('ZINCRBY', 'trend', '-32', redis.call('LPOP', 'latest'))
        end
        local bottom = redis.call('ZRANGE', 'statistics', '0', '2')
        local code = 0
        for _, board in ipairs({redis.call('ZREVRANGE', 'statistics', '0', '2'), bottom,
            redis.call('ZREVRANGE', 'trend', '0', '2')}) do
          for place = 1, 3 do code = code * 32 + (board[place] or -1) + 1 end
        end
        if redis.call('INCR', 'votes') %% round == 0 then
          redis.call('ZREM', 'statistics', bottom[1])
          if bottom[3] then
            redis.call('INCRBY', 'out', 2 ^ bottom[1])
          else
            open('statistics') redis.call('INCR', 'season') redis.call('DEL', 'out')
          end
        end
        return code
        """
        .formatted(
            Leaderboard.CONTESTANTS, Leaderboard.TREND_VOTES, votesPerRound, Workload.REJECTED);
  }

  @Override
  public Response<Object> call(Vote vote, Pipeline pipeline, byte[] hash) {
    return pipeline.evalsha(
        hash, List.of(Redis.key('p', vote.phone())), List.of(Redis.encode(vote.contestant())));
  }

  @Override
  public String reasonOfRejections() {
    return "not valid";
  }
}
