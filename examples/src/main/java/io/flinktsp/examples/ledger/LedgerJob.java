package io.flinktsp.examples.ledger;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.examples.ledger.Transfers.NewBalances;
import io.flinktsp.examples.ledger.input.Entry;
import io.flinktsp.examples.ledger.input.EntryReader;
import io.flinktsp.examples.ledger.input.Input;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The ledger as a Flink job.
 *
 * @param input files with at least one row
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

    var transfer = Transfers.function(overdraft, dedupe);
    DataStream<Outcome<Entry, NewBalances>> outcomes =
        TransactionalOperator.builder(Transfers.OPERATOR)
            .tables(Transfers.BALANCES)
            .input(entries.filter(Entry::isValid).name("Valid rows"), transfer)
            .build()
            .outcomes(transfer);

    DataStream<OutcomeLine> invalid =
        entries.filter(entry -> !entry.isValid()).name("Invalid rows").map(OutcomeLine::invalid);
    output.outcomes().write(outcomes.map(OutcomeLine::of).union(invalid));
    output.balances().write(FinalBalances.of(outcomes));
  }

  private DataStream<Entry> read(StreamExecutionEnvironment env) {
    var source =
        new DataGeneratorSource<>(
            new EntryReader(input),
            input.rows(),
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
