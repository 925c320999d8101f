package io.flinktsp.savepoint;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup.Backend;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Expiry, indexes and history when time goes back. */
class FrontierResetITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final Index<String> BY_HOLDER =
      Index.unique("holder", String.class, holder -> holder);
  private static final Table<Long, String> SEATS =
      Table.of("seats", Long.class, String.class).withExpiry(ofMillis(100));

  @AutoClose private final Runs runs = new Runs(CLUSTER, Backend.HEAP);

  @Test
  void theTimersOfADrainTakeNoRowAwayFromTheNextRun() throws Exception {
    Table<Long, String> seats = SEATS.unpartitioned();
    var book =
        TransactionFunction.named("book", Long.class)
            .preProcess((seat, keys) -> keys.write(seats, seat))
            .procedure((seat, tx) -> tx.put(seats, seat, "bob"));
    Code code = Code.of(seats).scheduling(book);
    runs.start(1, code);
    runs.run(10, keys -> keys.write(seats, 1L), tx -> tx.put(seats, 1L, "ann"));
    runs.schedule(20, tx -> tx.schedule(book, 2L, Duration.ofDays(7)));
    runs.drain();

    runs.set(TspOptions.FRONTIER_RESET, 20L).start(1, code);

    assertThat(
            runs.<Optional<String>>ask(30, keys -> keys.read(seats, 1L), tx -> tx.find(seats, 1L)))
        .hasValue("ann");
  }

  @Test
  void whatIsBuiltAtTheEndOfTimeCountsTheRowsThatComeBack() throws Exception {
    var release =
        TransactionFunction.named("release", Long.class)
            .preProcess((seat, keys) -> {})
            .procedure((seat, tx) -> {});
    Table<Long, String> acting = SEATS.onExpiry(release, (seat, holder) -> seat);
    runs.start(1, Code.of(SEATS));
    runs.run(
        10,
        keys -> keys.write(SEATS, 1L).write(SEATS, 2L),
        tx -> List.of(1L, 2L).forEach(seat -> tx.put(SEATS, seat, "ann")));
    runs.drain();
    runs.start(2, Code.of(acting.withIndex(BY_HOLDER)));
    runs.stop();
    runs.set(TspOptions.FRONTIER_RESET, 10L);

    assertThat(runs.refusal(1, Code.of(acting.withIndex(BY_HOLDER))))
        .contains("unique index 'holder'");
    runs.start(1, Code.of(acting));
    runs.drain();
    assertThat(runs.outcomesOf("release")).containsExactly("110 1", "110 2");
  }

  @Test
  void afterAWildTimestampAnIndexHasAllRowsAndAHistoryOwnsUpToWhatIsGone(@TempDir Path folder)
      throws Exception {
    Table<Long, String> seats = SEATS.withIndex(BY_HOLDER);
    Table<Long, String> names =
        Table.of("names", Long.class, String.class).withHistory(ofMillis(100));
    Code code = Code.of(seats, names);
    runs.start(1, code);
    for (long time : List.of(10L, 20L, 1_000_000L)) {
      long row = time < 100 ? 1 : 2;
      runs.run(
          time,
          keys -> keys.write(seats, row).write(names, row),
          tx -> List.of(seats, names).forEach(table -> tx.put(table, row, "at " + time)));
    }
    String wild = runs.stop();
    String rewritten = folder.resolve("rewritten").toString();
    new Offline(CLUSTER, Backend.HEAP)
        .run(
            env ->
                Savepoint.open(env, wild, Runs.NAME).rewrite().resetFrontier(20).write(rewritten));

    for (boolean byOption : List.of(false, true)) {
      try (Runs later = new Runs(CLUSTER, Backend.HEAP)) {
        if (byOption) {
          later.set(TspOptions.FRONTIER_RESET, 20L);
        }
        later.withoutTheSourcesOf(byOption ? wild : rewritten).start(2, code);

        assertThat(
                later.<List<Object>>ask(
                    30,
                    keys -> keys.read(seats, 1L).readIndex(seats, BY_HOLDER).read(names, 1L),
                    tx ->
                        List.of(
                            tx.find(seats, 1L),
                            tx.lookup(seats, BY_HOLDER, "at 20"),
                            tx.findAsOf(names, 1L, 20))))
            .containsExactly(Optional.of("at 20"), Optional.of(1L), Optional.of("at 20"));
        assertThat(
                later
                    .attempt(
                        31,
                        keys -> keys.read(names, 1L),
                        tx -> assertThat(tx.findAsOf(names, 1L, 15)).isNotNull())
                    .cause())
            .contains("history begins at 20");
      }
    }
  }
}
