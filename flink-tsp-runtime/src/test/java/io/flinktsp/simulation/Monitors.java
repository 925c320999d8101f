package io.flinktsp.simulation;

import io.flinktsp.internal.time.Board;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.View;
import java.util.ArrayList;
import java.util.List;

/**
 * Carries reports to the real board and views back. Each way takes any time, so a router may act on
 * a view that is long out of date, or on reports from before a crash.
 */
final class Monitors implements Task {
  private final Dice dice;
  private final Board board;
  private final List<Monitor> all = new ArrayList<>();
  private final List<Monitor> due = new ArrayList<>();
  private View current;

  Monitors(Dice dice, Board board) {
    this.dice = dice;
    this.board = board;
    current = board.view();
  }

  /** Adds a monitor. That of a shard only reports. */
  Monitor add(boolean watching) {
    Monitor monitor = new Monitor(watching);
    all.add(monitor);
    return monitor;
  }

  @Override
  public boolean canAct() {
    return !due.isEmpty();
  }

  @Override
  public void act() {
    Monitor monitor = dice.among(due);
    if (dice.oneIn(monitor.slowness)) {
      monitor.proceed();
    }
  }

  @Override
  public String toString() {
    return "board: " + current;
  }

  /** The line of one router or shard to the board. */
  final class Monitor {
    private final int slowness = dice.among(1, 1, 1, 6);
    private boolean watching;
    private boolean isDue;
    private Report report;
    private Report onBoard;
    private View answer;
    private View view = View.EMPTY;

    private Monitor(boolean watching) {
      this.watching = watching;
    }

    void post(Report newReport) {
      report = newReport;
      review();
    }

    /** Reports at once, and for the last time. */
    void postLast(Report last) {
      report = last;
      watching = false;
      answer = null;
      proceed();
    }

    View view() {
      return view;
    }

    boolean isStale() {
      return !view.equals(current);
    }

    private void proceed() {
      if (answer != null) {
        view = answer;
        answer = null;
      } else {
        board.post(report);
        onBoard = report;
        current = board.view();
        answer = watching ? current : null;
      }
      all.forEach(Monitor::review);
    }

    private void review() {
      boolean wasDue = isDue;
      isDue =
          report != null && (answer != null || !report.equals(onBoard) || (watching && isStale()));
      if (isDue && !wasDue) {
        due.add(this);
      } else if (wasDue && !isDue) {
        due.remove(this);
      }
    }
  }
}
