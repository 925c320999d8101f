package io.flinktsp.internal.route;

import static io.flinktsp.Shop.BUY;
import static io.flinktsp.Shop.REFUND;
import static io.flinktsp.Shop.SWAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.flinktsp.Shop;
import io.flinktsp.Shop.Buy;
import io.flinktsp.Shop.Command;
import io.flinktsp.Shop.Refund;
import io.flinktsp.Shop.Swap;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.ShardInput;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

/** A router whose stream feeds several functions. */
class RouterTest {
  private static final AtomicReference<Activity> WATCHED = new AtomicReference<>();

  private final List<ShardInput> sent = new ArrayList<>();

  @Test
  void tiesKeepTheirOrderAcrossFunctionsAndFullBundles() throws Exception {
    List<Command> commands = LongStream.range(0, 10_000).mapToObj(Shop::command).toList();
    try (Router router = routerOf(BUY, REFUND, SWAP)) {
      for (Command command : commands) {
        router.accept(command, 2 - command.id() % 2);
      }
      router.flush();
    }

    assertThat(sent).hasSizeGreaterThan(3);
    assertThat(eventsInSerialOrder())
        .isEqualTo(commands.stream().sorted(Comparator.comparing(c -> c.id() % 2 == 0)).toList());
  }

  @Test
  void aFunctionWithoutEventsSendsNoBundle() throws Exception {
    try (Router router = routerOf(BUY, REFUND, SWAP)) {
      router.accept(new Refund(0), 1);
      router.flush();
      router.flush();
    }

    assertThat(sent).extracting(ShardInput::input).containsExactly(1);
  }

  @Test
  void eventsThatDoNotRunAreRefusedUnderTheirOwnFunctions() throws Exception {
    try (Router router = routerOf(BUY, REFUND, SWAP)) {
      router.advance(10);
      router.accept(new Swap(0), 10);
      router.accept(new Refund(-1), 11);
      router.flush();
    }

    assertThat(sent)
        .extracting(ShardInput::input, record -> ((Refusal) record).outcome().status())
        .containsExactly(tuple(2, Outcome.Status.LATE), tuple(1, Outcome.Status.FAILED));
  }

  @Test
  void aHangInAnyFunctionShowsInTheRoutersActivity() throws Exception {
    var hanging =
        TransactionFunction.named("hanging", Swap.class)
            .preProcess(
                (swap, keys) -> {
                  WATCHED.get().check(0, 1);
                  keys.orderBy(
                      WATCHED
                              .get()
                              .check(1, 1)
                              .orElseThrow()
                              .description()
                              .startsWith("Function 'hanging'")
                          ? 2
                          : 0);
                })
            .procedure((swap, tx) -> {});
    try (Router router = routerOf(BUY, REFUND, hanging)) {
      WATCHED.set(router.activity());
      router.accept(new Swap(0), 1);
      router.flush();
    }

    assertThat(((Bundle) sent.get(0)).orderKey(0)).isEqualTo(2);
  }

  @Test
  void anEventThatNoFunctionTakesThrowsEvenIfThereIsOnlyOne() throws Exception {
    try (Router router = routerOf(REFUND)) {
      assertThatThrownBy(() -> router.accept(new Buy(0), 1))
          .hasMessageContainingAll(Buy.class.getName(), "none of its stream's functions (refund)");
    }
  }

  @Test
  void anEventOfTwoOpenInterfacesThrows() throws Exception {
    var text = TransactionFunction.named("text", CharSequence.class).procedure((event, tx) -> {});
    var sink = TransactionFunction.named("sink", Appendable.class).procedure((event, tx) -> {});
    try (Router router = routerOf(text, sink)) {
      assertThatThrownBy(() -> router.accept(CharBuffer.allocate(0), 1))
          .hasMessageContainingAll("'text' and 'sink'", "CharBuffer");
    }
  }

  private Router routerOf(TransactionFunction<?, ?>... functions) throws Exception {
    Configuration options = new Configuration();
    Definition definition =
        Definition.checked(
            "shop", List.of(Shop.COUNTS), List.of(functions), Settings.of(options, options));
    Router router =
        new Router(
            definition,
            new Serializers(definition, new ExecutionConfig().getSerializerConfig()),
            Routing.among(
                definition, IntStream.range(0, functions.length).boxed().toList(), Object.class),
            0,
            () -> 0,
            sent::add);
    router.open();
    return router;
  }

  private List<Object> eventsInSerialOrder() {
    record Place(Bundle bundle, int index) {}
    return sent.stream()
        .map(Bundle.class::cast)
        .flatMap(bundle -> IntStream.range(0, bundle.size()).mapToObj(i -> new Place(bundle, i)))
        .sorted((a, b) -> a.bundle.compare(a.index, b.bundle, b.index))
        .map(place -> place.bundle.event(place.index))
        .toList();
  }
}
