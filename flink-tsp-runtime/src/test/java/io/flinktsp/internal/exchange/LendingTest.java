package io.flinktsp.internal.exchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ByLastDigit;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.OneTable;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.ResidentTable;
import io.flinktsp.internal.store.SlotContent;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests shard 0, which owns the keys that end in 0. A transaction appends its name to its rows. */
class LendingTest {
  private static final String READER = "";

  private final TableStore cache =
      new ResidentTable(SlotContent.OBJECTS, blocks -> {}, new ByLastDigit());
  private final Map<Integer, LoanBatch> sent = new TreeMap<>();
  private final Lending lending =
      new Lending(
          new Neighbours(
              0, ByLastDigit.placement(), (shard, message) -> sent.put(shard, (LoanBatch) message)),
          new Flows(OneTable.DEFINITION),
          new Catalog(List.of()),
          new TableStore[] {cache},
          new Limits(1, Long.MAX_VALUE),
          List.of());

  @Test
  void lendsARowOnceForARunOfStubsAndMovesOnWhenItIsBack() throws Exception {
    begin(on("a", 10), on(new Stub(1), 10), on(new Stub(1), 10), on(new Stub(2), 10), on("b", 10));

    assertThat(run(100)).containsExactly("a");
    assertThat(sent).containsOnlyKeys(1);
    Row first = onlyLoanTo(1);
    assertThat(first).extracting(Row::uses, Row::value).containsExactly(2, "a");

    giveBack(first, "a11");
    assertThat(run(100)).isEmpty();
    assertThat(lending.tryEnd()).isFalse();
    Row second = onlyLoanTo(2);
    assertThat(second).extracting(Row::uses, Row::value).containsExactly(1, "a11");

    giveBack(second, null);
    assertThat(run(100)).containsExactly("b");
    assertThat(lending.tryEnd()).isTrue();
    assertThat(cache.value(cache.slot(10, null))).isEqualTo("a11b");
  }

  @Test
  void aTransactionThatWaitsForARowHoldsUpOnlyThoseThatShareOneWithIt() throws Exception {
    begin(on("a", 10, 11), on("b", 10), on("c", 20));

    assertThat(run(100)).containsExactly("c");
    lend(11, 1);
    assertThat(run(100)).containsExactly("a", "b");
    assertThat(sentTo(1)).containsExactly(new Row(7, 0, "<a"));
  }

  @Test
  void aRowThatWasOnlyReadGoesBackWithoutItsValue() throws Exception {
    begin(on(READER, 11));
    lend(11, 1);
    run(100);

    assertThat(sentTo(1)).containsExactly(new Row(7, 0, null));
  }

  @Test
  void aLoanMayComeEarlyAndOutlastSlicesWithoutLosingItsChange() throws Exception {
    lend(11, 2);
    for (Line line : List.of(on("a", 11), on("b", 10))) {
      begin(line);
      assertThat(run(100)).hasSize(1);
      assertThat(lending.tryEnd()).isTrue();
    }
    assertThat(sent).isEmpty();

    begin(on(READER, 11));
    run(100);

    assertThat(sentTo(1)).containsExactly(new Row(7, 0, "<a"));
  }

  @Test
  void cutsAWaveShortOnlyOnceAnotherShardWaitsForIt() throws Exception {
    begin(on("a", 20), on("b", 20), on("c", 10), on(new Stub(1), 10), on("d", 20), on("e", 20));

    assertThat(run(1)).containsExactly("a", "b", "c");
    assertThat(onlyLoanTo(1).value()).isEqualTo("c");
    assertThat(run(1)).containsExactly("d", "e");
  }

  @Test
  void loansThatCoverTheRestLetItRunInOrderAndOneThatGoesFurtherIsKept() throws Exception {
    begin(on("a", 11), on("b", 10), on("c", 11, 12), on("d", 12));
    assertThat(run(100)).containsExactly("b");
    lend(11, 3);
    lend(12, 2);

    assertThat(run(100)).containsExactly("a", "c", "d");
    assertThat(sent).containsOnlyKeys(2);
    assertThat(sentTo(2)).containsExactly(new Row(7, 0, "<cd"));
    assertThat(lending.tryEnd()).isTrue();

    begin(on("e", 11));
    assertThat(run(100)).containsExactly("e");
    assertThat(sentTo(1)).containsExactly(new Row(7, 0, "<ace"));
  }

  @Test
  void aLoanServesOnlyThePartOfAChainThatItCovers() throws Exception {
    begin(on("a", 11), on("b", 11));
    lend(11, 1);

    assertThat(run(100)).containsExactly("a");
    assertThat(lending.hasReady()).isFalse();
    lend(11, 1);
    assertThat(run(100)).containsExactly("b");
  }

  @Test
  void refusesARowThatItAlreadyHas() throws Exception {
    begin(on("a", 11, 12));
    lend(11, 1);

    assertThatIllegalStateException()
        .isThrownBy(() -> lend(11, 1))
        .withMessageContaining("was lent a row that it has");
  }

  private static Line on(Object event, Integer... keys) {
    return new Line(event, List.of(keys));
  }

  private void begin(Line... lines) throws Exception {
    Bundle bundle = new Bundle(0, 0, 0);
    Wave slice = new Wave(lines.length);
    slice.reset(lines.length);
    for (Line line : lines) {
      line.keys.forEach(key -> bundle.keys().add(0, key, null, true));
      bundle.add(0, 0, line.event);
      slice.add(bundle, bundle.size() - 1);
    }
    lending.begin(slice);
  }

  /** Runs the next wave, sends what is then due, and returns the names of the transactions. */
  private List<String> run(int hurriedSize) {
    Wave wave = new Wave(100);
    lending.takeWave(wave, hurriedSize);
    List<String> names = new ArrayList<>();
    for (int position = 0; position < wave.size(); position++) {
      String name = (String) wave.bundle(position).event(wave.index(position));
      names.add(name);
      for (int at = wave.firstAccess(position); at < wave.firstAccess(position + 1); at++) {
        Object old = cache.value(wave.slot(at));
        if (!name.equals(READER)) {
          cache.write(wave.slot(at), old == null ? name : old + name);
        }
      }
    }
    lending.send();
    return names;
  }

  private void lend(long key, int uses) throws Exception {
    receive(key, new Row(7, uses, "<"));
  }

  private void giveBack(Row loan, String value) throws Exception {
    receive(0, new Row(loan.ticket, 0, value));
  }

  private void receive(long key, Row row) throws Exception {
    DeclaredKeys keys = new DeclaredKeys(1);
    keys.add(0, key, null, row.uses == 0 && row.value != null);
    int form = row.value == null ? LoanBatch.UNCHANGED : LoanBatch.OBJECT;
    lending.receive(
        new LoanBatch(
            keys,
            new LoanBatch.Flat(
                new int[] {RoundRows.WHOLE},
                new int[] {row.ticket},
                new int[] {row.uses},
                new int[] {form},
                new long[1],
                new Object[] {row.value})));
  }

  private List<Row> sentTo(int shard) {
    LoanBatch parcel = sent.get(shard);
    return IntStream.range(0, parcel.size())
        .mapToObj(at -> new Row(parcel.ticket(at), parcel.uses(at), parcel.flat().objects()[at]))
        .toList();
  }

  private Row onlyLoanTo(int shard) {
    assertThat(sentTo(shard)).hasSize(1);
    return sentTo(shard).get(0);
  }

  /** A loan, or with no uses a return, whose value is null if it has not changed. */
  private record Row(int ticket, int uses, Object value) {}

  private record Line(Object event, List<Integer> keys) {}
}
