package io.flinktsp.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.time.Report.OfRouter;
import io.flinktsp.internal.time.Report.OfShard;
import org.junit.jupiter.api.Test;

class BoardTest {
  @Test
  void afterARestoreTheShardsHaveToReportAgainAndAreHurried() {
    Board restored = new Board();
    restored.post(new Report.OfShard(0, 1, Long.MAX_VALUE, 0, 0));
    assertThat(restored.view().allShardsReported()).isTrue();

    restored.forgetShards();

    assertThat(restored.view().allShardsReported()).isFalse();
    assertThat(restored.view().urgent()).isTrue();
  }

  private final Board board = new Board();

  @Test
  void anEmptyBoardShowsTheEmptyView() {
    assertThat(board.view()).isEqualTo(View.EMPTY);
  }

  @Test
  void theSlowestActiveRouterLeads() {
    board.post(new OfRouter(0, 0, 2, true, 30));
    board.post(new OfRouter(0, 1, 2, false, 5));
    board.post(new OfRouter(1, 0, 1, true, 20));
    assertThat(board.view()).returns(1, View::slowestInput).returns(20L, View::leadWatermark);

    board.post(new OfRouter(1, 0, 1, true, 40));
    assertThat(board.view()).returns(0, View::slowestInput).returns(30L, View::leadWatermark);
  }

  @Test
  void withNoneActiveTheHighestOfferLeads() {
    board.post(new OfRouter(0, 0, 1, false, 50));
    board.post(new OfRouter(1, 0, 1, false, 20));

    assertThat(board.view()).returns(false, View::anyActive).returns(50L, View::leadWatermark);
  }

  @Test
  void theShardsGiveTheLeastHorizonAndTheHighestRestored() {
    board.post(new OfShard(1, 2, 100, 700, 0));
    assertThat(board.view().allShardsReported()).isFalse();

    board.post(new OfShard(0, 2, 200, 300, 0));
    assertThat(board.view())
        .returns(true, View::allShardsReported)
        .returns(100L, View::horizon)
        .returns(700L, View::highestRestored);
  }

  @Test
  void subtasksThatAScaleInRemovedHoldNobodyUp() {
    board.post(new OfRouter(0, 1, 2, true, 1));
    board.post(new OfShard(1, 2, 1, 1, 0));
    board.post(new OfRouter(0, 0, 1, true, 50));
    board.post(new OfShard(0, 1, 60, 0, 0));

    assertThat(board.view()).isEqualTo(new View(0, 50, 0, 60, true, 0, true, 2));
  }

  @Test
  void reportsAreUrgentOnlyWhileSomebodyDependsOnThem() {
    board.post(new OfRouter(0, 0, 1, true, 1));
    board.post(new OfShard(0, 1, Long.MAX_VALUE, 0, 0));
    assertThat(board.view().urgent()).isFalse();

    board.post(new OfRouter(0, 0, 1, false, 1));
    assertThat(board.view().urgent()).isTrue();
  }
}
