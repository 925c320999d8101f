package io.flinktsp.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.definition.Flows;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SplitterTest {
  private final Splitter splitter =
      new Splitter(ByLastDigit.placement(), new Flows(OneTable.DEFINITION));
  private final Bundle bundle = new Bundle(1, 0, 0);

  @Test
  void theHomeGetsAllKeysAndEachOtherOwnerOneStubWithItsOwn() {
    add(5, "a", 10, 11, 12, 21);

    Map<Integer, Bundle> parts = split(0);

    assertThat(parts).containsOnlyKeys(0, 1, 2);
    assertThat(contentOf(parts.get(0))).containsExactly("a [10, 11, 12, 21]");
    assertThat(contentOf(parts.get(1))).containsExactly("Stub[home=0] [11, 21]");
    assertThat(contentOf(parts.get(2))).containsExactly("Stub[home=0] [12]");
  }

  @Test
  void aHomeNeedOwnNoKeyAndATransactionNeedHaveNone() {
    add(5, "a", 11);
    add(6, "b");
    add(7, "c", 21);

    Map<Integer, Bundle> parts = split(3, 3, 1);

    assertThat(parts).containsOnlyKeys(1, 3);
    assertThat(contentOf(parts.get(3))).containsExactly("a [11]", "b []");
    assertThat(contentOf(parts.get(1))).containsExactly("Stub[home=3] [11]", "c [21]");
  }

  @Test
  void aStubStandsExactlyWhereItsTransactionDoesInTheOrder() {
    add(5, "a", 10);
    add(5, "b", 10, 11);

    Map<Integer, Bundle> parts = split(0, 0);

    assertThat(parts.get(1).compare(0, parts.get(0), 1)).isZero();
    assertThat(parts.get(1).compare(0, parts.get(0), 0)).isPositive();
    assertThat(parts.get(1).arrival(0)).isEqualTo(bundle.arrival(0));
    assertThat(parts.get(1).input()).isEqualTo(bundle.input());
  }

  private void add(long timestamp, String event, long... keys) {
    for (long key : keys) {
      bundle.keys().add(0, key, null, true);
    }
    bundle.add(timestamp, 7, event);
  }

  private Map<Integer, Bundle> split(int... homes) {
    Map<Integer, Bundle> parts = new TreeMap<>();
    splitter.split(bundle.seal(new Arrival(1, 2, 3)), splitter.ownersOf(bundle), homes, parts::put);
    return parts;
  }

  private static List<String> contentOf(Bundle part) {
    return IntStream.range(0, part.size())
        .mapToObj(
            index ->
                part.event(index)
                    + " "
                    + IntStream.range(part.firstKey(index), part.endKey(index))
                        .mapToObj(part.keys()::code)
                        .toList())
        .toList();
  }
}
