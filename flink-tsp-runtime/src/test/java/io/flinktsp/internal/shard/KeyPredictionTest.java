package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.memory.MemoryStore;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.route.Router;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

/** Keys are predicted only where a runner overlaps with the task thread. */
class KeyPredictionTest implements ShardHost {
  public record Id(String bank, int number) {}

  public record Move(Id from, Id to, int mode) {}

  private static final Table<Id, Long> BALANCES =
      Table.of("balances", Id.class, Long.class).withDefault(0L);
  private static final Table<Id, Long> OTHERS =
      Table.of("others", Id.class, Long.class).withDefault(0L);

  private final List<Object> results = new ArrayList<>();

  @Test
  void aPredictionChangesNoResultWhetherItIsRightOrWrong() throws Exception {
    var move =
        TransactionFunction.named("move", Move.class)
            .procedure(Types.LONG, KeyPredictionTest::move);
    Configuration options =
        new Configuration().set(TspOptions.WORKERS, 1).set(TspOptions.MAX_TRANSACTION_ROWS, 2);
    Definition definition =
        Definition.checked(
            "test", List.of(BALANCES, OTHERS), List.of(move), Settings.of(options, options));
    SerializerConfig config = new ExecutionConfig().getSerializerConfig();
    Serializers serializers = new Serializers(definition, config);
    List<Bundle> bundles = new ArrayList<>();
    List<Object> expected = new ArrayList<>();
    Map<List<Object>, Long> model = new HashMap<>();
    Random random = new Random(1);
    try (ShardDriver driver =
            ShardDriver.builder(
                    definition,
                    config,
                    getClass().getClassLoader(),
                    new MemoryStore(definition, serializers))
                .build(this);
        Router router =
            new Router(
                definition, serializers, 0, 0, () -> 0, input -> bundles.add((Bundle) input))) {
      driver.open();
      for (long time = 0; time < 5_000; time++) {
        Id from = new Id("bank", random.nextInt(20));
        Id to = random.nextInt(10) == 0 ? null : new Id("bank", random.nextInt(20));
        Move event = new Move(from, random.nextInt(10) == 0 ? from : to, random.nextInt(3));
        router.accept(event, time);
        model.merge(List.of(BALANCES, from), -1L, Long::sum);
        expected.add(model.merge(List.of(targetOf(event), keyOf(event)), 2L, Long::sum));
        if (time % 100 == 99) {
          router.flush();
          Bundle last = bundles.get(bundles.size() - 1);
          driver.shard().prepare(last);
          driver.accept(last);
          driver.advance(time);
          driver.stepWhilePossible();
        }
      }
    }

    assertThat(results).isEqualTo(expected);
    assertThat(bundles.get(0).predictedKeys()).isNull();
    assertThat(bundles.get(bundles.size() - 1).predictedKeys().size()).isBetween(300, 400);
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
    results.add(((Outcome<?, ?>) record).result());
  }

  @Override
  public void emitWatermark(long watermark) {}

  @Override
  public void wake() {}

  private static long move(Move move, Transaction tx) {
    tx.put(BALANCES, move.from(), tx.get(BALANCES, move.from()) - 1);
    tx.put(targetOf(move), keyOf(move), tx.get(targetOf(move), keyOf(move)) + 2);
    return tx.get(targetOf(move), keyOf(move));
  }

  private static Table<Id, Long> targetOf(Move move) {
    return move.mode() == 0 ? OTHERS : BALANCES;
  }

  private static Id keyOf(Move move) {
    return move.to() == null || move.mode() == 1 ? new Id("bank", 7) : move.to();
  }
}
