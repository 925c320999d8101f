package io.flinktsp.examples.ledger;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.ledger.Transfers.Holding;
import io.flinktsp.examples.ledger.Transfers.NewBalances;
import io.flinktsp.examples.ledger.input.Entry;
import java.io.IOException;
import java.math.BigDecimal;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Finds each holding's last balance in the outcomes. Public, as Flink requires of records. */
public final class FinalBalances {
  /** A balance, with the place in the order of the transaction that left it. */
  public record Change(Holding holding, BigDecimal balance, long timestamp, long orderKey) {
    /** Outcomes from different shards or workers arrive in any order. */
    boolean isAfter(Change other) {
      return timestamp != other.timestamp ? timestamp > other.timestamp : orderKey > other.orderKey;
    }
  }

  private FinalBalances() {}

  /** Returns a stream that has one record per holding, when the input has ended. */
  static DataStream<BalanceLine> of(DataStream<Outcome<Entry, NewBalances>> outcomes) {
    return outcomes
        .flatMap(FinalBalances::changes)
        .name("Balance changes")
        .keyBy(Change::holding)
        .process(new KeepLast())
        .name("Final balances")
        .uid("final-balances");
  }

  private static void changes(Outcome<Entry, NewBalances> outcome, Collector<Change> out) {
    Entry entry = outcome.event();
    NewBalances left = outcome.result();
    if (left != null && left.payer() != null) {
      out.collect(
          new Change(Transfers.payer(entry), left.payer(), entry.timestamp(), entry.orderKey()));
    }
    if (left != null && left.payee() != null) {
      out.collect(
          new Change(Transfers.payee(entry), left.payee(), entry.timestamp(), entry.orderKey()));
    }
  }

  private static final class KeepLast extends KeyedProcessFunction<Holding, Change, BalanceLine> {
    private static final long serialVersionUID = 1L;

    /** The watermark that Flink sends at the end of a bounded input. */
    private static final long END_OF_INPUT = Long.MAX_VALUE;

    @SuppressWarnings("NullAway.Init") // Flink calls open() first.
    private transient ValueState<Change> last;

    @Override
    public void open(OpenContext context) {
      last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", Change.class));
    }

    @Override
    public void processElement(Change change, Context context, Collector<BalanceLine> out)
        throws IOException {
      Change known = last.value();
      if (known == null) {
        context.timerService().registerEventTimeTimer(END_OF_INPUT);
      }
      if (known == null || change.isAfter(known)) {
        last.update(change);
      }
    }

    @Override
    public void onTimer(long timestamp, OnTimerContext context, Collector<BalanceLine> out)
        throws IOException {
      Holding holding = context.getCurrentKey();
      String balance = Decimals.format(last.value().balance());
      out.collect(new BalanceLine(holding.account(), holding.asset(), balance));
      last.clear();
    }
  }
}
