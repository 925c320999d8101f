package io.flinktsp.internal.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.Bank;
import io.flinktsp.api.Change;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.format.MergerInputSerializer;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.SpillFile;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

/** What only the merger of several shards meets. */
class MergerTest {
  private static final ReadPoint POINT = new ReadPoint("total", "audit", 5);

  private final List<Object> emitted = new ArrayList<>();
  private final Merger merger = newMerger();

  @Test
  void aChangeLeavesOnceEveryShardHasPassedIt() throws Exception {
    List<RowChange> rows = List.of(new RowChange(0, RowKey.withBody("ann"), null, 1L));
    merger.accept(
        new MergerInput.Commit(
            new MergerInput.Moment(false, 5), 0, new Arrival(0, 0, 0), 0, 0, rows, null));
    merger.accept(new MergerInput.Progress(0, 2, new MergerInput.Moment(false, 9)));
    merger.accept(new MergerInput.Progress(1, 2, new MergerInput.Moment(true, Long.MAX_VALUE)));
    merger.accept(new MergerInput.Progress(1, 2, new MergerInput.Moment(false, 5)));
    assertThat(emitted).isEmpty();

    merger.accept(new MergerInput.Progress(1, 2, new MergerInput.Moment(false, 6)));
    assertThat(emitted).containsExactly(Change.of("ann", null, 1L, 5, 0, true, 1));
  }

  @Test
  void aCombinerThatThrowsOnTheShardsResultsFailsTheAnswer() throws Exception {
    merger.accept(share(0, Long.MAX_VALUE));
    merger.accept(share(1, 1));

    assertThat(emitted)
        .containsExactly(
            Reading.failed(
                "audit",
                5,
                "The result could not be combined or serialized: java.lang.ArithmeticException: long overflow"));
  }

  @Test
  void oneShardsFailureFailsTheAnswerOnceAllHaveEnded() throws Exception {
    merger.accept(new MergerInput.Share(1, 2, POINT, 0, new byte[0], "broken", List.of()));
    assertThat(emitted).isEmpty();
    merger.accept(share(0, 1));

    assertThat(emitted).containsExactly(Reading.failed("audit", 5, "broken"));
  }

  @Test
  void anErrorOfTheCombinerNamesTheRead() throws Exception {
    merger.accept(share(0, 1));

    assertThatThrownBy(() -> merger.accept(share(1, -1)))
        .isInstanceOf(LinkageError.class)
        .hasStackTraceContaining("add 'total@5' to tsp.fail-events");
  }

  private static long add(long sum, long more) {
    if (more < 0) {
      throw new LinkageError();
    }
    return Math.addExact(sum, more);
  }

  private static MergerInput share(int shard, long sum) {
    return new MergerInput.Share(
        shard, 2, POINT, 1, Wire.write(LongSerializer.INSTANCE, sum), null, List.of());
  }

  private Merger newMerger() {
    ConsistentRead<Long> total =
        ConsistentRead.fold("total", Types.LONG, MergerTest::add)
            .over(Bank.ACCOUNTS, (name, balance) -> balance);
    Definition definition =
        Definition.checked(
                "bank",
                List.of(Bank.ACCOUNTS),
                List.of(Bank.DEPOSIT),
                Settings.of(new Configuration(), new Configuration()))
            .observedBy(List.of(Bank.ACCOUNTS), List.of(total), List.of(total), null);
    SerializerConfig config = new ExecutionConfig().getSerializerConfig();
    return new Merger(
        definition,
        new Serializers(definition, config),
        SpillFile.unlimited(),
        MergerInputSerializer.of(definition, config),
        (stream, record, timestamp) -> emitted.add(record));
  }
}
