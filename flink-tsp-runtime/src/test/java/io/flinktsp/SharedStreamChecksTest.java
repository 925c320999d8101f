package io.flinktsp;

import static io.flinktsp.Shop.BUY;
import static io.flinktsp.Shop.COUNTS;
import static io.flinktsp.Shop.REFUND;
import static io.flinktsp.Shop.SWAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.Shop.Buy;
import io.flinktsp.Shop.Command;
import io.flinktsp.Shop.Complaint;
import io.flinktsp.Shop.Refund;
import io.flinktsp.Shop.Swap;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.Test;

/** What {@code inputs} and {@code allOutcomes} accept, refuse and add to a job. */
class SharedStreamChecksTest {
  sealed interface Animal {}

  sealed interface Swims extends Animal {}

  sealed interface Flies extends Animal {}

  record Duck() implements Swims, Flies {}

  static sealed class Note {}

  static final class Urgent extends Note {}

  sealed interface Job {}

  non-sealed interface Plugin extends Job {}

  record Backup() implements Plugin {}

  private final StreamExecutionEnvironment env = new StreamExecutionEnvironment();
  private final TransactionalOperator.Builder builder =
      TransactionalOperator.builder("shop").tables(COUNTS);

  @Test
  void aStreamWithNoFunctionIsRefused() {
    var empty = builder.input(streamOf(Buy.class), BUY).inputs(streamOf(Complaint.class));

    assertThatThrownBy(empty::build)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(Complaint.class.getName(), "no function");
  }

  @Test
  void aFunctionForAClassAndOneForItsSupertypeAreRefused() {
    var both = builder.inputs(streamOf(Command.class), BUY, REFUND, taking(Complaint.class));

    assertThatThrownBy(both::build)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("'refund' and 'Complaint'", Refund.class.getName());
  }

  @Test
  void sealedInterfacesWithACommonSubclassAreRefused() {
    var both = builder.inputs(streamOf(Animal.class), taking(Swims.class), taking(Flies.class));

    assertThatThrownBy(both::build)
        .hasMessageContainingAll("'Swims' and 'Flies'", Duck.class.getName());
  }

  @Test
  void everySubclassWithoutAFunctionIsNamedAtAnyDepth() {
    assertThatThrownBy(builder.inputs(streamOf(Command.class), REFUND)::build)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(Buy.class.getName(), Swap.class.getName())
        .hasMessageNotContaining(Refund.class.getName());
  }

  @Test
  void aSealedClassThatIsNotAbstractNeedsAFunctionItself() {
    assertThatThrownBy(builder.inputs(streamOf(Note.class), taking(Urgent.class))::build)
        .hasMessageContaining("takes " + Note.class.getName() + ".");
  }

  @Test
  void aFunctionMayTakeAWholeBranchOrPartOfAnOpenOne() {
    var unused =
        builder
            .inputs(streamOf(Command.class), BUY, taking(Complaint.class))
            .inputs(streamOf(Job.class), taking(Backup.class))
            .build();

    assertThat(routerUids()).containsExactly("tsp/shop/router/Backup", "tsp/shop/router/buy");
  }

  @Test
  void aSealedStreamHasOneRouterAndStoresNoKryo() {
    var unused =
        builder
            .inputs(streamOf(Command.class), BUY, REFUND, SWAP)
            .set(TspOptions.REFUSE_KRYO, true)
            .build();

    assertThat(routerUids()).containsExactly("tsp/shop/router/buy");
  }

  @Test
  void equalOutputTypesAreTheStreamsType() {
    var buy = BUY.postProcess(Types.STRING, Outcome::toString);
    var refund = REFUND.postProcess(Types.STRING, Outcome::toString);
    var shop = builder.inputs(streamOf(Command.class), buy, refund, SWAP).build();

    assertThat(shop.allOutcomes(buy, refund).getType()).isEqualTo(Types.STRING);
  }

  @Test
  void outcomesOfOneEventClassWithDifferentResultsAreRefused() {
    var remind = Shop.declared("remind", Buy.class).procedure((event, tx) -> {});
    var buy =
        Shop.declared("buy", Buy.class)
            .schedules(remind, Duration.ZERO)
            .procedure(Types.LONG, (event, tx) -> 0L);
    var shop = builder.input(streamOf(Buy.class), buy).build();

    assertThatThrownBy(() -> shop.allOutcomes(buy, remind))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("'buy' and 'remind'", "outcomes of " + Buy.class.getName());
  }

  @Test
  void recordsThatDifferOnlyInTypeArgumentsAreRefused() {
    var buy = BUY.postProcess(Types.LIST(Types.LONG), outcome -> List.of());
    var refund = REFUND.postProcess(Types.LIST(Types.STRING), outcome -> List.of());
    var shop = builder.inputs(streamOf(Command.class), buy, refund, SWAP).build();

    assertThatThrownBy(() -> shop.allOutcomes(SWAP, buy, refund))
        .hasMessageContainingAll("'buy' and 'refund'", "records of class java.util.List");
  }

  @Test
  void outcomesOfNoFunctionOrOfAnotherOperatorsAreRefused() {
    var shop = builder.input(streamOf(Buy.class), BUY).build();

    assertThatThrownBy(() -> shop.allOutcomes()).hasMessageContaining("at least one function");
    assertThatThrownBy(() -> shop.allOutcomes(BUY, SWAP))
        .hasMessageContaining("Function 'swap' is not one of");
  }

  private <C> DataStream<C> streamOf(Class<C> type) {
    return env.fromSequence(0, 0).map(number -> type.cast(null)).returns(type);
  }

  private List<String> routerUids() {
    return env.getStreamGraph().getStreamNodes().stream()
        .map(StreamNode::getTransformationUID)
        .filter(Objects::nonNull)
        .filter(uid -> uid.contains("/router/"))
        .sorted()
        .toList();
  }

  private static <C> TransactionFunction<C, ?> taking(Class<C> type) {
    return TransactionFunction.named(type.getSimpleName(), type).procedure((event, tx) -> {});
  }
}
