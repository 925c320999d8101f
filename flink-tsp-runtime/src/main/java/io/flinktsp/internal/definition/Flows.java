package io.flinktsp.internal.definition;

import io.flinktsp.api.Links;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.store.HiddenTables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What an operator's dataflows, follow-ups, windows and batches come to, by the indexes of its
 * functions. Immutable.
 */
public final class Flows {
  public static final int NONE = -1;

  /** The lookahead of a function that schedules nothing. */
  public static final long ENDLESS = Long.MAX_VALUE;

  private final List<TransactionFunction<?, ?>> functions;
  private final List<String> names;
  private final List<String> tables;
  private final int[] ranks;
  private final boolean[] ordered;
  private final List<Table<?, ?>> descriptions;

  /** By table, whether each shard has a copy or a part of its rows. */
  private final boolean[] everywhere;

  /** By function. */
  private final boolean[] undeclared;

  private final int[] partitionTables;

  /** By table, whether its expiry runs a function. */
  private final boolean[] acting;

  /** Takes a definition that is {@linkplain Completion complete}. */
  public Flows(Definition definition) {
    functions = definition.functions();
    names = functions.stream().map(TransactionFunction::name).toList();
    tables = definition.tableNames();
    descriptions = definition.tables();
    ranks = new int[functions.size()];
    for (int function = 0; function < ranks.length; function++) {
      rank(function, 0);
    }
    ordered = new boolean[tables.size()];
    acting = new boolean[tables.size()];
    everywhere = new boolean[tables.size()];
    for (int table = 0; table < ordered.length; table++) {
      ordered[table] = descriptions.get(table).isOrdered();
      acting[table] = descriptions.get(table).expiryAction().isPresent();
      everywhere[table] = descriptions.get(table).isReference() || isCounter(table);
    }
    partitionTables =
        names.stream()
            .mapToInt(name -> tables.indexOf(HiddenTables.partitionsName(name)))
            .toArray();
    undeclared = new boolean[functions.size()];
    for (int function = 0; function < undeclared.length; function++) {
      int members = membersOf(function);
      undeclared[function] =
          collectorOf(function) == NONE
              && functions.get(members != NONE ? members : function).declaresNothing();
    }
  }

  /** Tells whether the function runs as a follow-up, if not only so. */
  public boolean isScheduled(int function) {
    return Completion.isScheduled(functions.get(function), functions);
  }

  /**
   * Returns the table in which a function's transactions declare their partition, or NONE if it has
   * none.
   */
  public int partitionTableOf(int function) {
    return partitionTables[function];
  }

  public boolean isPartitioned(int function) {
    return partitionTables[function] != NONE;
  }

  public int functions() {
    return functions.size();
  }

  /** Tells whether the table's expiry runs a function. */
  public boolean actsOnExpiry(int table) {
    return acting[table];
  }

  /** Returns the table whose expired rows are this function's events, or NONE. */
  public int expiringTableOf(int function) {
    return actingTables()
        .filter(table -> names.get(function).equals(HiddenTables.expiryName(tables.get(table))))
        .findAny()
        .orElse(NONE);
  }

  /** Returns how soon after a write a function can run for the row's expiry. */
  public long leastExpiry() {
    return actingTables().mapToLong(this::expiryOf).min().orElse(ENDLESS);
  }

  /** Returns how long the rows of a table with expiry live. */
  public long expiryOf(int table) {
    return lookahead(descriptions.get(table).expiry().orElseThrow());
  }

  /** Returns how many of the first shards have timers that could lead to more timers for ever. */
  public int shardsWithCycles(int shards) {
    int[] cyclic =
        IntStream.range(0, functions.size())
            .filter(function -> functions.get(function).links().ownDelay() != null)
            .toArray();
    if (Arrays.stream(cyclic).anyMatch(this::isPartitioned)) {
      return shards;
    }
    return cyclic.length > 0 || leastExpiry() != ENDLESS ? 1 : 0;
  }

  /** Tells whether the table's rows are in partitions. */
  public boolean isOrdered(int table) {
    return ordered[table];
  }

  /**
   * Tells whether the table is a reference table or one of counters. A key of those that is
   * declared for writing stands for the row on all shards, and any other for that at the
   * transaction's home.
   */
  public boolean isEverywhere(int table) {
    return everywhere[table];
  }

  public boolean isCounter(int table) {
    return descriptions.get(table).isCounter();
  }

  public boolean hasOrderedTables() {
    return IntStream.range(0, ordered.length).anyMatch(this::isOrdered);
  }

  /** Tells whether the transactions of a function find their keys as they run. */
  public boolean declaresNothing(int function) {
    return undeclared[function];
  }

  /** Returns the index of the function with this name, or NONE. */
  public int indexOf(String function) {
    return names.indexOf(function);
  }

  /**
   * Returns a number that is higher than that of each function which triggers or nests this one.
   */
  public int rankOf(int function) {
    return ranks[function];
  }

  /** Returns the function that files a batched one's events, or NONE. */
  public int collectorOf(int function) {
    return functions.get(function).batching().isEmpty()
        ? NONE
        : indexOf(names.get(function) + Batches.COLLECT);
  }

  /**
   * Returns the user's function that runs in the place of a hidden one, for a batch or an expired
   * row, or else NONE.
   */
  public int membersOf(int function) {
    int table = expiringTableOf(function);
    return table == NONE
        ? batchedBehind(function, Batches.RUN)
        : indexOf(descriptions.get(table).expiryAction().orElseThrow().function().name());
  }

  /** Tells whether the function is one that the user has not written, and that has no outcomes. */
  public boolean isHidden(int function) {
    return expiringTableOf(function) != NONE
        || Stream.of(Batches.COLLECT, Batches.CLOSE, Batches.RUN)
            .anyMatch(suffix -> batchedBehind(function, suffix) != NONE);
  }

  /** Tells whether the table is one that the user has not declared. */
  public boolean isHiddenTable(int table) {
    return HiddenTables.isHidden(tables.get(table))
        || IntStream.range(0, functions.size())
            .anyMatch(
                function ->
                    Arrays.stream(hiddenTablesOf(function)).anyMatch(hidden -> hidden == table)
                        || (functions.get(function).idempotency().isPresent()
                            && Receipts.tableOf(functions.get(function))
                                .name()
                                .equals(tables.get(table))));
  }

  public int stagedOf(SlidingWindow<?> window) {
    return tables.indexOf(window.name() + WindowRow.STAGED);
  }

  public int shownOf(SlidingWindow<?> window) {
    return tables.indexOf(window.name() + WindowRow.SHOWN);
  }

  /**
   * Returns the hidden tables of which each of a function's transactions declares all, or its
   * partition.
   */
  public int[] hiddenTablesOf(int function) {
    int batched = collectorOf(function) != NONE ? function : batchedBehind(function, Batches.CLOSE);
    if (batched != NONE) {
      return Stream.of(Batches.OPEN, Batches.MEMBERS)
          .mapToInt(suffix -> tables.indexOf(names.get(batched) + suffix))
          .toArray();
    }
    return inPlaceOf(function).stream()
        .flatMap(links -> links.windows().stream())
        .flatMapToInt(window -> IntStream.of(stagedOf(window), shownOf(window)))
        .toArray();
  }

  /**
   * Returns how long after one of a function's transactions its first follow-up can be, expiry
   * apart.
   */
  public long lookaheadOf(int function) {
    return inPlaceOf(function).stream()
        .flatMap(
            links ->
                Stream.concat(
                    links.scheduled().stream().map(Links.FollowUp::leastDelay),
                    Stream.ofNullable(links.ownDelay())))
        .mapToLong(Flows::lookahead)
        .min()
        .orElse(ENDLESS);
  }

  /**
   * Returns the same for each function, any of which may also write a row that expires.
   *
   * @param shared whether the shard has the timers that belong to no partition
   */
  public long[] lookaheads(boolean shared) {
    return IntStream.range(0, names.size())
        .mapToLong(
            function ->
                isPartitioned(function)
                    ? lookaheadOf(function)
                    : shared ? Math.min(lookaheadOf(function), leastExpiry()) : ENDLESS)
        .toArray();
  }

  /** Returns how soon after any transaction a follow-up can be that belongs to no partition. */
  public long leastSharedDelay() {
    return IntStream.range(0, names.size())
        .filter(function -> !isPartitioned(function))
        .mapToLong(this::lookaheadOf)
        .reduce(leastExpiry(), Math::min);
  }

  public boolean hasFollowUps() {
    return hasSharedTimers() || hasPartitionTimers();
  }

  /** Tells whether there are follow-ups that belong to no partition, and so to shard 0. */
  public boolean hasSharedTimers() {
    return tables.contains(HiddenTables.TIMER_COUNTERS.name());
  }

  public boolean hasPartitionTimers() {
    return IntStream.range(0, functions.size())
        .anyMatch(function -> isPartitioned(function) && isScheduled(function));
  }

  private IntStream actingTables() {
    return IntStream.range(0, acting.length).filter(this::actsOnExpiry);
  }

  private static long lookahead(Duration span) {
    return Math.min(ENDLESS - 1, TimeUnit.MILLISECONDS.convert(span));
  }

  /**
   * Returns the links of all functions that can run in the place of one of this one's transactions.
   */
  private List<Links> inPlaceOf(int function) {
    int standIn = Math.max(collectorOf(function), membersOf(function));
    List<Integer> found = new ArrayList<>(List.of(standIn != NONE ? standIn : function));
    for (int at = 0; at < found.size(); at++) {
      interiorAfter(found.get(at)).stream()
          .filter(next -> !found.contains(next))
          .forEach(found::add);
    }
    return found.stream().map(index -> functions.get(index).links()).toList();
  }

  private List<Integer> interiorAfter(int function) {
    return functions.get(function).links().next().stream()
        .filter(next -> next.links().interior())
        .map(next -> indexOf(next.name()))
        .toList();
  }

  private void rank(int function, int atLeast) {
    if (atLeast == 0 || atLeast > ranks[function]) {
      ranks[function] = Math.max(ranks[function], atLeast);
      interiorAfter(function).forEach(next -> rank(next, ranks[function] + 1));
    }
  }

  private int batchedBehind(int function, String suffix) {
    String name = names.get(function);
    int owner =
        name.endsWith(suffix) ? indexOf(name.substring(0, name.length() - suffix.length())) : NONE;
    return owner != NONE && functions.get(owner).batching().isPresent() ? owner : NONE;
  }
}
