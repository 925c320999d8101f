package io.flinktsp.examples;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A whole job: every account opens with 100, and a transfer that would overdraw is rejected. */
public final class TransferJob {
  public record Transfer(long time, String from, String to, long amount) {}

  public static void main(String[] args) throws Exception {
    var accounts = Table.of("accounts", String.class, Long.class).withDefault(100L)
        .withInvariant(balance -> balance >= 0, "insufficient funds");
    var transfer = TransactionFunction.named("transfer", Transfer.class)
        .procedure((t, tx) -> {
          tx.put(accounts, t.from(), tx.get(accounts, t.from()) - t.amount());
          tx.put(accounts, t.to(), tx.get(accounts, t.to()) + t.amount());
        });

    var env = StreamExecutionEnvironment.getExecutionEnvironment();
    var transfers = env
        .fromData(new Transfer(1, "ann", "bob", 70), new Transfer(2, "ann", "cy", 70))
        .assignTimestampsAndWatermarks(WatermarkStrategy.<Transfer>forMonotonousTimestamps()
            .withTimestampAssigner((t, previous) -> t.time()));
    var bank = TransactionalOperator.builder("bank").tables(accounts).input(transfers, transfer);
    bank.build().outcomes(transfer).print();
    env.execute();
  }
}
