package io.flinktsp.internal.coprocessor;

import io.flinktsp.api.TspOptions.Sharing;
import io.flinktsp.internal.numa.NumaNode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Seats on nodes. A row's hash picks one of some fixed shares, each of which belongs to a node, and
 * then one of the seats that this node has now. So a row keeps its node when seat 0 moves to
 * another or the number of seats changes, as long as its node has any seat.
 */
final class NodeSeating implements Seating {
  /** The hashes of one shard's rows need not be spread over all bits. */
  private static final int SPREAD = 0x9E3779B9;

  private final List<NumaNode> seats;
  private final Sharing sharing;
  private final int[][] seatsOfShare;
  private final int[][] neighbours;
  private final boolean callerOwnsRows;

  /**
   * @param seats the node of each seat
   * @param shares the node of each equal share of the rows
   */
  NodeSeating(List<NumaNode> seats, List<NumaNode> shares, Sharing sharing) {
    this.seats = seats;
    this.sharing = sharing;
    seatsOfShare = shares.stream().map(this::seatsNearest).toArray(int[][]::new);
    neighbours = IntStream.range(0, seats.size()).mapToObj(this::rankOthers).toArray(int[][]::new);
    callerOwnsRows = Arrays.stream(seatsOfShare).anyMatch(owners -> owners[0] == 0);
  }

  @Override
  public int homeOf(int rowHash) {
    long scaled = Integer.toUnsignedLong(rowHash * SPREAD) * seatsOfShare.length;
    int[] owners = seatsOfShare[(int) (scaled >>> Integer.SIZE)];
    return owners[(int) ((Integer.toUnsignedLong((int) scaled) * owners.length) >>> Integer.SIZE)];
  }

  @Override
  public int[] neighboursOf(int seat) {
    return neighbours[seat];
  }

  @Override
  public boolean mayHelp(int seat, int home) {
    // Seat 0 owns nothing while it is on a node without helpers, and would otherwise stand idle.
    if (seat == home || (seat == 0 && !callerOwnsRows)) {
      return true;
    }
    return switch (sharing) {
      case SHARED_NOTHING -> false;
      case SHARED_PER_SOCKET -> seats.get(seat).socket() == seats.get(home).socket();
      case SHARED_EVERYTHING -> true;
    };
  }

  private int[] seatsNearest(NumaNode node) {
    int nearest = Collections.min(seats, node.nearestFirst()).id();
    return IntStream.range(0, seats.size()).filter(s -> seats.get(s).id() == nearest).toArray();
  }

  /** Among equals each seat begins with the next, so that thieves do not all meet at one victim. */
  private int[] rankOthers(int seat) {
    return IntStream.range(1, seats.size())
        .mapToObj(step -> (seat + step) % seats.size())
        .sorted(Comparator.comparing(seats::get, seats.get(seat).nearestFirst()))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
