package io.flinktsp.internal.flink.window;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.window.Parcel;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The JobManager's part of a {@link RowExchange}: it holds parcels until their stores fetch them.
 * For the JobManager's main thread.
 *
 * <p>The stores are in one failover region, and no checkpoint starts before all have opened. So
 * when one fails, all begin again from the same snapshot. The relay outlives them, and must keep
 * their attempts apart:
 *
 * <ol>
 *   <li>A store joins under a random token, and replaces the members that had any of its slices.
 *   <li>A round begins when the members have all slices, and each has called since the last one
 *       joined. A member of an earlier attempt is gone, and does not call.
 *   <li>A store that joins after that ends the round, and all that was held is dropped.
 *   <li>A caller that is no longer a member is told so, and fails.
 * </ol>
 */
final class RowRelay {
  /** Well below the size of message that Flink's RPC allows by default. */
  static final int MAX_CALL_BYTES = 1 << 20;

  static final int MAX_HELD_BYTES = 16 << 20;

  /** By their first slice. */
  private final NavigableMap<Integer, Member> members = new TreeMap<>();

  /** All attempts restore the same snapshot, so what an earlier one said of this still holds. */
  private long frontier = Long.MIN_VALUE;

  private boolean begun;
  private long heldBytes;

  /** One attempt of the store that has the slices from {@code from} to before {@code to}. */
  record Store(long token, int from, int to, int allSlices) implements Serializable {}

  /** What a store says. */
  sealed interface Call extends Serializable {
    Store store();
  }

  record Join(Store store, long frontier) implements Call {}

  /** Asks only how the round stands. */
  record Ask(Store store) implements Call {}

  /** Offers parcels, which may be none, and asks for some. No more follow the {@code last}. */
  record Trade(Store store, List<byte[]> parcels, boolean last) implements Call {}

  enum Status {
    /** Some stores have yet to join. */
    WAITING,
    /** The round is under way, and any offered parcels were taken. */
    RUNNING,
    /** There is no room for the offered parcels yet. */
    FULL,
    /** All stores have sent their last parcels, and the caller now has all that are for it. */
    DONE,
    /** The caller's round has ended, or another store has its slices. */
    REPLACED
  }

  record Reply(Status status, long frontier, List<byte[]> parcels) implements Serializable {}

  Reply answer(Call call) {
    if (call instanceof Join join) {
      admit(join);
    }
    // All windows close, so no row moves. Stores that had finished have no state, and never join.
    if (frontier == Long.MAX_VALUE) {
      return reply(Status.DONE);
    }
    Member member = members.get(call.store().from());
    if (member == null || !member.store.equals(call.store())) {
      return reply(Status.REPLACED);
    }
    member.hasCalled = true;
    begun = begun || calledSlices() == call.store().allSlices();
    if (!begun) {
      return reply(Status.WAITING);
    }
    return call instanceof Trade trade ? trade(member, trade) : reply(Status.RUNNING);
  }

  private void admit(Join join) {
    Store store = join.store();
    members
        .values()
        .removeIf(old -> begun || (old.store.from() < store.to() && store.from() < old.store.to()));
    members.values().forEach(old -> old.hasCalled = false);
    members.put(store.from(), new Member(store));
    frontier = Math.max(frontier, join.frontier());
    begun = false;
    heldBytes = 0;
  }

  private int calledSlices() {
    return members.values().stream()
        .filter(member -> member.hasCalled)
        .mapToInt(member -> member.store.to() - member.store.from())
        .sum();
  }

  /** A caller gets its parcels even if there is no room for its own, so room is always made. */
  private Reply trade(Member member, Trade trade) {
    List<byte[]> fetched = fetch(member.inbox);
    long offered = trade.parcels().stream().mapToLong(parcel -> parcel.length).sum();
    if (offered > 0 && heldBytes > 0 && heldBytes + offered > MAX_HELD_BYTES) {
      return new Reply(Status.FULL, frontier, fetched);
    }
    for (byte[] parcel : trade.parcels()) {
      requireNonNull(members.floorEntry(new Parcel(parcel).slice())).getValue().inbox.add(parcel);
    }
    heldBytes += offered;
    member.hasSentAll = trade.last();
    boolean done =
        member.inbox.isEmpty() && members.values().stream().allMatch(each -> each.hasSentAll);
    return new Reply(done ? Status.DONE : Status.RUNNING, frontier, fetched);
  }

  private List<byte[]> fetch(Deque<byte[]> inbox) {
    List<byte[]> fetched = new ArrayList<>();
    long bytes = 0;
    while (!inbox.isEmpty() && (bytes == 0 || bytes + inbox.getFirst().length <= MAX_CALL_BYTES)) {
      bytes += inbox.getFirst().length;
      fetched.add(inbox.removeFirst());
    }
    heldBytes -= bytes;
    return fetched;
  }

  private Reply reply(Status status) {
    return new Reply(status, frontier, List.of());
  }

  private static final class Member {
    final Store store;
    final Deque<byte[]> inbox = new ArrayDeque<>();
    boolean hasCalled;
    boolean hasSentAll;

    Member(Store store) {
      this.store = store;
    }
  }
}
