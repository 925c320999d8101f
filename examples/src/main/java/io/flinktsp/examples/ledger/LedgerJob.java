package io.flinktsp.examples.ledger;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.TspOptions;
import io.flinktsp.examples.ledger.input.Entry;
import io.flinktsp.examples.ledger.input.EntryReader;
import io.flinktsp.examples.ledger.input.Input;
import java.math.BigDecimal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The ledger as a Flink job.
 *
 * @param rowsPerSecond how fast to read, or null for no limit
 */
record LedgerJob(
    Input input,
    OutputFolder output,
    boolean overdraft,
    boolean dedupe,
    @Nullable Double rowsPerSecond) {
  void addTo(StreamExecutionEnvironment env) {
    DataStream<Entry> entries = read(env);
    var transfer = Transfers.function(overdraft, dedupe, input.hasBatches());
    var balances =
        ConsistentRead.scan("final balances", TypeInformation.of(BalanceLine.class))
            .over(Transfers.BALANCES, LedgerJob::lineOf);
    TransactionalOperator ledger =
        TransactionalOperator.builder(Transfers.OPERATOR)
            .tables(Transfers.BALANCES)
            .input(entries.filter(Entry::isValid).name("Valid rows"), transfer)
            .requests(entries.filter(Entry::isEnd).name("End of input").map(Entry::id), balances)
            // In a cluster's arrival order, the scan could overtake the last rows.
            .set(TspOptions.ORDER, TspOptions.Order.TIMESTAMP)
            .build();

    DataStream<OutcomeLine> invalid =
        entries
            .filter(entry -> entry.problem() != null)
            .name("Invalid rows")
            .map(OutcomeLine::invalid);
    output.outcomes().write(ledger.outcomes(transfer).map(OutcomeLine::of).union(invalid));
    output.balances().write(ledger.readings(balances).flatMap(LedgerJob::rowsOf));
  }

  private static BalanceLine lineOf(Transfers.Holding holding, BigDecimal balance) {
    return new BalanceLine(holding.account(), holding.asset(), Decimals.format(balance));
  }

  private static void rowsOf(Reading<BalanceLine> reading, Collector<BalanceLine> out) {
    if (reading.kind() == Reading.Kind.FAILED) {
      throw new IllegalStateException("the balances could not be read: " + reading.reason());
    } else if (reading.kind() == Reading.Kind.ROW) {
      out.collect(reading.value());
    }
  }

  private DataStream<Entry> read(StreamExecutionEnvironment env) {
    var source =
        new DataGeneratorSource<>(
            new EntryReader(input),
            input.rows() + 1,
            rowsPerSecond == null
                ? RateLimiterStrategy.noOp()
                : RateLimiterStrategy.perSecond(rowsPerSecond),
            TypeInformation.of(Entry.class));
    // The watermarks hold for one reader that goes through the rows from first to last.
    return env.fromSource(source, InputWatermarks.of(input), "Input files")
        .setParallelism(1)
        .uid("input");
  }
}
