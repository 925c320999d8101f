package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.order.Wave;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a round's transactions and stubs get each of its rows. A row's <i>chain</i>
 * has a <i>link</i> for each that needs it alone.
 *
 * <p>Some uses do not exclude each other: reads of a reference row, adds to a counter, and uses of
 * single rows of a partition. Neighbours of that kind make a <i>shared run</i>, which is one link
 * in the chain of the reference row, the counter or the partition. Each member has a link of its
 * own that belongs to the run, and is in the chain of the single row or in none.
 */
final class RoundChains {
  static final int NONE = RoundRows.NONE;

  private final int self;
  private final Placement placement;
  private final Flows flows;
  private final RoundRows rows;
  private int links;

  // By row.
  private int[] heads = {};
  private int[] tails = {};

  // By link. That of a shared run has no position, and counts its members.
  private int[] rowOfLink = {};
  private int[] positions = {};
  private int[] nextLinks = {};
  private int[] runs = {};
  private int[] members = {};

  /** By position, its first link. Those up to the next one's are its own, or shared runs. */
  private int[] firstLinks = {};

  /** By access, the row whose slot the transaction uses. */
  private int[] rowOfAccess = {};

  RoundChains(int self, Placement placement, Flows flows, RoundRows rows) {
    this.self = self;
    this.placement = placement;
    this.flows = flows;
    this.rows = rows;
  }

  void build(Wave round) {
    reset(round);
    for (int position = 0; position < round.size(); position++) {
      Bundle bundle = round.bundle(position);
      int index = round.index(position);
      boolean isStub = bundle.event(index) instanceof Stub;
      firstLinks[position] = links;
      if (flows.declaresNothing(bundle.input())) {
        linkOnAll(enter(rows.turns(), 0, null, self, NONE), position, isStub);
        continue;
      }
      int access = round.firstAccess(position);
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        rowOfAccess[access++] = link(bundle.keys(), key, position, isStub);
      }
    }
    firstLinks[round.size()] = links;
  }

  int links() {
    return links;
  }

  int firstLink(int position) {
    return firstLinks[position];
  }

  /** Returns the row in whose chain a link is, or NONE. */
  int rowOf(int link) {
    return rowOfLink[link];
  }

  int rowOfAccess(int access) {
    return rowOfAccess[access];
  }

  /** Returns the position in the round, or NONE for a shared run. */
  int positionOf(int link) {
    return positions[link];
  }

  /** Returns the shared run that a link belongs to, or NONE. */
  int runOf(int link) {
    return runs[link];
  }

  /** Counts members of a shared run as done, and tells whether they were the last. */
  boolean leave(int run, int count) {
    members[run] -= count;
    return members[run] == 0;
  }

  /** Returns the link that is next in a row's chain, or NONE at its end. */
  int head(int row) {
    return heads[row];
  }

  /** Takes what is next off a row's chain. */
  void advance(int row) {
    heads[row] = nextLinks[heads[row]];
  }

  /** Returns the row whose slot the transaction uses for the key. */
  private int link(DeclaredKeys keys, int key, int position, boolean isStub) {
    int table = keys.table(key);
    long code = keys.code(key);
    if (flows.isEverywhere(table)) {
      int own = enter(table, code, keys.body(key), self, NONE);
      if (keys.isWrite(key)) {
        linkOnAll(own, position, isStub);
      } else {
        append(NONE, position, sharedRunOf(own));
      }
      return own;
    }
    if (keys.opensAll(key)) {
      int row = enter(table, code, keys.body(key), RoundRows.WHOLE, NONE);
      append(row, position, NONE);
      return row;
    }
    // The owner alone keeps single rows from those who open their partition.
    boolean isOwn = placement.ownerOf(code) == self;
    int partition =
        enter(table, code, keys.body(key), isOwn ? RoundRows.WHOLE : RoundRows.SOME_ROWS, NONE);
    int run = isOwn ? sharedRunOf(partition) : NONE;
    DeclaredRows declared = requireNonNull(keys.rows(key));
    for (int row = 0; row < declared.size(); row++) {
      append(
          enter(table, code, new KeyBytes(declared.key(row)), RoundRows.IN_PARTITION, partition),
          position,
          run);
    }
    return partition;
  }

  /** A transaction needs the row of every shard, and a stub only this one's. */
  private void linkOnAll(int own, int position, boolean isStub) {
    append(own, position, NONE);
    for (int shard = 0; !isStub && shard < placement.shards(); shard++) {
      if (shard != self) {
        append(enter(rows.table(own), rows.code(own), rows.body(own), shard, own), position, NONE);
      }
    }
  }

  private int sharedRunOf(int row) {
    if (heads[row] == NONE || positions[tails[row]] != NONE) {
      append(row, NONE, NONE);
    }
    return tails[row];
  }

  private int enter(int table, long code, @Nullable Object body, int variant, int holder) {
    int known = rows.size();
    int row = rows.enter(table, code, body, variant, holder);
    if (row == known) {
      heads[row] = NONE;
    }
    return row;
  }

  private void append(int row, int position, int run) {
    int link = links++;
    rowOfLink[link] = row;
    positions[link] = position;
    nextLinks[link] = NONE;
    runs[link] = run;
    members[link] = 0;
    if (run != NONE) {
      members[run]++;
    }
    if (row != NONE) {
      if (heads[row] == NONE) {
        heads[row] = link;
      } else {
        nextLinks[tails[row]] = link;
      }
      tails[row] = link;
    }
  }

  private void reset(Wave round) {
    int most = mostLinks(round);
    links = 0;
    rows.reset(most);
    if (heads.length < most) {
      int capacity = most + most / 2;
      heads = new int[capacity];
      tails = new int[capacity];

      rowOfLink = new int[capacity];
      positions = new int[capacity];
      nextLinks = new int[capacity];
      runs = new int[capacity];
      members = new int[capacity];
    }
    if (firstLinks.length <= round.size()) {
      firstLinks = new int[2 * round.size() + 1];
    }
    if (rowOfAccess.length < round.accesses()) {
      rowOfAccess = new int[2 * round.accesses()];
    }
  }

  /** Returns a number that neither the links nor the rows exceed. */
  private int mostLinks(Wave round) {
    int most = 0;
    for (int position = 0; position < round.size(); position++) {
      Bundle bundle = round.bundle(position);
      DeclaredKeys keys = bundle.keys();
      int index = round.index(position);
      most += flows.declaresNothing(bundle.input()) ? placement.shards() : 0;
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        DeclaredRows declared = keys.rows(key);
        if (flows.isEverywhere(keys.table(key))) {
          most += keys.isWrite(key) ? placement.shards() : 2;
        } else {
          most += declared == null ? 1 : 1 + declared.size();
        }
      }
    }
    return most;
  }
}
