package io.flinktsp.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators before and after a transactional one that reuse and change objects. */
class IsolationITCase {
  private static final int EVENTS = 200;

  /** Goes to Kryo, so Flink's copy between chained operators has the very same array. */
  @SuppressWarnings("ArrayRecordComponent")
  record Amount(long[] cents) implements Serializable {
    Amount set(long value) {
      cents[0] = value;
      return this;
    }

    long take() {
      long value = cents[0];
      cents[0] = -1;
      return value;
    }
  }

  @ParameterizedTest(name = "object reuse {0}")
  @ValueSource(booleans = {false, true})
  void neighboursInTheChainCannotChangeRowsOrOutcomes(boolean reuse) throws Exception {
    var env =
        StreamExecutionEnvironment.createLocalEnvironment(
            1, new Configuration().set(PipelineOptions.OBJECT_REUSE, reuse));
    TypeInformation<Amount> amounts = TypeInformation.of(Amount.class);
    Amount reused = new Amount(new long[1]);
    Table<Long, Amount> total = Table.of("total", Types.LONG, amounts).withDefault(reused);
    var add =
        TransactionFunction.named("add", amounts)
            .preProcess((amount, keys) -> keys.write(total, 0L))
            .procedure(
                amounts,
                (amount, tx) -> {
                  tx.put(total, 0L, reused.set(tx.get(total, 0L).take() + amount.take()));
                  return reused;
                });
    DataStream<Amount> events =
        env.fromSequence(1, EVENTS)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>forMonotonousTimestamps()
                    .withTimestampAssigner((n, old) -> n))
            .map(reused::set, amounts);
    TransactionalOperator operator =
        TransactionalOperator.builder("sums")
            .tables(total)
            .input(events, add)
            .changes(total)
            .build();

    List<Long> seen =
        operator
            .outcomes(add)
            .map(outcome -> outcome.result().take(), Types.LONG)
            .union(operator.changes(total).map(change -> change.after().take(), Types.LONG))
            .executeAndCollect(3 * EVENTS);

    List<Long> sums = new ArrayList<>();
    LongStream.rangeClosed(1, 2 * EVENTS)
        .map(n -> (n + 1) / 2)
        .forEach(n -> sums.add(n * (n + 1) / 2));
    assertThat(seen).containsExactlyInAnyOrderElementsOf(sums);
  }
}
