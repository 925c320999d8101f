package io.flinktsp.examples.docs;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.PreProcess;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.savepoint.CommandLog;
import io.flinktsp.savepoint.Savepoint;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What the manual's samples take for granted. They are compiled against this, and never run. */
abstract class Scene {
  sealed interface Command {}

  record Transfer(String id, long time, String from, String to, long amount) implements Command {}

  record Withdrawal(String account, long amount) implements Command {}

  record Payment(String account, long cents) {}

  record Order(String id, String account, long cost) {}

  record Hold(long amount) {}

  record Account(long balance, String currency) {}

  record AccountV1(long balance) {}

  record DailyLimit(UUID account, LocalDate day) {}

  record Posting(String journalEntry) {}

  record EntryKey(String account, long number) {}

  record User(String email, String city) {}

  record SignUp(UUID id, User user) {}

  record Due(String stage, LocalDate day) {}

  record Invoice(Due due) {}

  record Release(String id, Hold hold) {}

  StreamExecutionEnvironment env;
  StreamTableEnvironment tables;
  EntryKey lastSeen;
  Table<EntryKey, Long> statement;
  Table<String, String> accountsByEmail;
  TransactionalOperator.Builder builder;
  Transaction tx;
  long amount;
  Transfer request;
  WatermarkStrategy<Transfer> strategy;

  Table<String, Long> accounts, limits, totals, toReorder, euros, cents;
  Table<String, Hold> escrow, holds;
  Table<String, Order> orders;

  DataStream<Command> commands;
  DataStream<Transfer> transfers;
  DataStream<Withdrawal> withdrawals;
  DataStream<Payment> payments, lines;
  DataStream<String> auditIds;

  TransactionFunction<Transfer, Outcome<Transfer, Long>> transfer;
  TransactionFunction<Withdrawal, Outcome<Withdrawal, Long>> withdraw;
  TransactionFunction<Hold, ?> settle;
  PreProcess<Transfer> declare;
  PreProcess<Posting> declarePosting;
  Procedure.Action<Transfer> move;
  Procedure.Action<Posting> post;

  CommandLog log;
  Savepoint savepoint;
  String servers;
  Brokers brokers;
  KafkaRecordDeserializationSchema<Transfer> schema;
  DeserializationSchema<Outcome<Transfer, Long>> outcomeSchema;
  DeserializationSchema<Reading<Long>> readingSchema;
  SerializationSchema<Transfer> transferSchema;
  SerializationSchema<Outcome<Transfer, Long>> outcomeKeys, outcomeValues;
  SerializationSchema<String> accountKeys;
  SerializationSchema<Long> balanceValues;

  static long sum(List<Long> numbers) {
    return numbers.stream().mapToLong(Long::longValue).sum();
  }
}
