package io.flinktsp.internal.txn;

import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Flows;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Refuses what no transaction of an operator can do whose {@link Flows} are plain. */
interface PlainTransaction extends Transaction {
  /** Fails the transaction, and returns the exception to throw. */
  RuntimeException misuse(String subject, String what);

  @Override
  default <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table) {
    throw notScannable(table);
  }

  @Override
  default <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table, K from, K to) {
    throw notScannable(table);
  }

  @Override
  default <T> void append(SlidingWindow<T> window, T tuple) {
    throw notOwned(window);
  }

  @Override
  default <T> List<T> contents(SlidingWindow<T> window) {
    throw notOwned(window);
  }

  @Override
  default <E> void emit(TransactionFunction<E, ?> next, E event) {
    throw notTriggered(next);
  }

  @Override
  default <E> void schedule(TransactionFunction<E, ?> followUp, E event, Duration delay) {
    throw notScheduled(followUp);
  }

  default RuntimeException notScannable(Table<?, ?> table) {
    return misuse("table '" + table.name() + "'", "was scanned, but is not unpartitioned()");
  }

  default RuntimeException notOwned(SlidingWindow<?> window) {
    return misuse("window '" + window + "'", "was used by a function that lacks owns() for it");
  }

  default RuntimeException notTriggered(TransactionFunction<?, ?> next) {
    return misuse(
        "function '" + next + "'",
        "was sent an event by one that lacks triggers() or nests() for it");
  }

  default RuntimeException notScheduled(TransactionFunction<?, ?> followUp) {
    return misuse(
        "function '" + followUp + "'", "was scheduled by one that lacks schedules() for it");
  }
}
