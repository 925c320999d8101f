package io.flinktsp.shards;

import io.flinktsp.oracle.Interpreter.Phase;
import io.flinktsp.oracle.Interpreter.Probe;
import java.io.Serializable;
import java.util.concurrent.CountDownLatch;

/** Holds one program in the middle of its transaction, with all its rows, until it is opened. */
final class Gate implements Serializable {
  private static final long serialVersionUID = 1L;

  private final long programId;
  private final Shared<CountDownLatch> reached = new Shared<>(new CountDownLatch(1));
  private final Shared<CountDownLatch> opened = new Shared<>(new CountDownLatch(1));

  Gate(long programId) {
    this.programId = programId;
  }

  Probe probe() {
    return (phase, program) -> {
      if (phase == Phase.STATE_ACCESS && program.id() == programId) {
        reached.get().countDown();
        opened.get().await();
      }
    };
  }

  boolean isReached() {
    return reached.get().getCount() == 0;
  }

  void open() {
    opened.get().countDown();
  }
}
