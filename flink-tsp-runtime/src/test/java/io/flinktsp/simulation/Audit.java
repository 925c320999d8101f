package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.key.Dealing;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.SharedTables;
import io.flinktsp.oracle.Verdict;
import io.flinktsp.simulation.Checkpoint.Reception;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks that a checkpoint holds exactly what a serial run has at its frontier. */
record Audit(Workload workload, Wiring wiring, Timing timing) {
  /** In arrival order each attempt runs after the last, whatever their clocks say. */
  private static final long MILLIS_PER_ATTEMPT = 1L << 40;

  /** Returns what the serial run has come across. */
  Set<SerialExecutor.Case> check(Checkpoint checkpoint) {
    long frontier = checkpoint.frontier();
    SerialExecutor serial = new SerialExecutor(workload.flow);
    SerialExecutor tooLate = new SerialExecutor();
    tooLate.play(new Cue.Watermark(Long.MAX_VALUE));
    List<Program> unreleased = new ArrayList<>();
    long serialFrontier = onSerialClock(frontier, checkpoint.restores);
    int attempt = 0;
    for (Reception reception : checkpoint.receptions()) {
      for (; attempt < reception.attempt(); attempt++) {
        catchUp(serial, checkpoint, attempt);
      }
      if (!(reception.send().event() instanceof Program program)) {
        continue;
      }
      Cue.Send send = forSerialRun(reception);
      (reception.late() ? tooLate : serial).play(send);

      if (!reception.late() && send.timestamp() > serialFrontier && program.reachesAShard()) {
        unreleased.add(program);
      }
    }
    for (; attempt < checkpoint.restores; attempt++) {
      catchUp(serial, checkpoint, attempt);
    }
    if (frontier == Long.MAX_VALUE) {
      Placement placement = wiring.placement(checkpoint.snapshots.size());
      serial.noteLastTimes(
          partition ->
              onSerialClock(
                  lastTime(
                      checkpoint,
                      partition == null ? 0 : placement.ownerOf(Dealing.codeOf(partition))),
                  checkpoint.restores));
    }
    serial.play(new Cue.Watermark(serialFrontier));

    List<Verdict> verdicts = new ArrayList<>();
    serial.verdictsAsRun().forEach(verdict -> verdicts.add(onOwnClock(verdict)));
    verdicts.addAll(tooLate.verdicts());
    Verdict.assertSame(checkpoint.verdicts, verdicts);
    new MergerAudit(this, checkpoint, serial.history(), serialFrontier).check(workload.observation);
    assertThat(savedRows(checkpoint)).as("the rows at %d", frontier).isEqualTo(rowsOf(serial));
    assertThat(savedPrograms(checkpoint))
        .as("the unreleased transactions at %d", frontier)
        .isEqualTo(byId(unreleased));
    for (Store.Snapshot snapshot : checkpoint.snapshots) {
      assertThat(snapshot.frontier()).as("a shard's frontier").isEqualTo(frontier);
    }
    return serial.cases();
  }

  /** Timers that could go on for ever stop at the last event, and so at a request or watermark. */
  private static long lastTime(Checkpoint checkpoint, int shard) {
    return checkpoint.receptions().stream()
        .filter(each -> each.send().event() instanceof String && !each.late())
        .mapToLong(each -> each.send().timestamp())
        .reduce(checkpoint.lastWatermarks.get(shard), Math::max);
  }

  /**
   * In arrival order, a restore runs the events that it finds, and leaves later follow-ups to the
   * new clock.
   */
  private void catchUp(SerialExecutor serial, Checkpoint checkpoint, int attempt) {
    if (!timing.byArrival() || workload.flow == null) {
      return;
    }
    long reached =
        checkpoint.receptions().stream()
            .filter(
                each ->
                    each.attempt() == attempt && ((Program) each.send().event()).reachesAShard())
            .mapToLong(each -> each.send().timestamp())
            .reduce(checkpoint.earlierFrontiers.get(attempt), Math::max);
    serial.play(new Cue.Watermark(onSerialClock(reached, attempt)));
    serial.postpone(MILLIS_PER_ATTEMPT);
  }

  private Cue.Send forSerialRun(Reception reception) {
    Cue.Send send = reception.send();
    if (!timing.byArrival()) {
      return send;
    }
    Program program = (Program) send.event();
    return new Cue.Send(
        send.input(),
        program.withOrderKey(0),
        onSerialClock(send.timestamp(), reception.attempt()));
  }

  long onSerialClock(long timestamp, int attempt) {
    return timing.byArrival() && timestamp < Long.MAX_VALUE
        ? attempt * MILLIS_PER_ATTEMPT + Math.max(0, timestamp)
        : timestamp;
  }

  long onOwnClock(long timestamp) {
    return timing.byArrival() ? timestamp % MILLIS_PER_ATTEMPT : timestamp;
  }

  private Verdict onOwnClock(Verdict verdict) {
    return new Verdict(
        verdict.id(), onOwnClock(verdict.timestamp()), verdict.status(), verdict.detail());
  }

  /** A row that is saved by a shard other than its owner shows as an entry too many. */
  private Map<Placed, Long> savedRows(Checkpoint checkpoint) {
    Map<Placed, Long> rows = new HashMap<>();
    Placement placement = wiring.placement(checkpoint.snapshots.size());
    for (Store.Snapshot snapshot : checkpoint.snapshots) {
      int shard = wiring.keyGroups.shardOf(snapshot.firstGroup(), placement.shards());
      snapshot
          .rows()
          .forEach(
              (row, bytes) -> {
                // What the hidden tables hold shows in later verdicts.
                if (row.table() < workload.tables.length) {
                  boolean isCounter = SharedTables.isCounter(workload.tables[row.table()]);
                  boolean atItsOwner =
                      isCounter
                          || placement.ownerOf(
                                  wiring.table(row.table()).slotKeyOf(row.key()).code())
                              == shard;
                  Object held = Wire.read(wiring.values.get(row.table()), bytes);
                  rows.merge(
                      new Placed(row, atItsOwner),
                      numberOf(row.table(), held, checkpoint.frontier()),
                      Long::sum);
                }
              });
    }
    rows.values().removeIf(number -> number == Program.MISSING);
    return rows;
  }

  private Map<Placed, Long> rowsOf(SerialExecutor serial) {
    Map<Placed, Long> rows = new HashMap<>();
    for (int table = 0; table < workload.tables.length; table++) {
      int model = workload.tables[table];
      for (int key = 0; key < workload.keysOf(model); key++) {
        if (serial.row(model, key) != Program.MISSING) {
          Object userKey = ModelTable.at(model).key(key);
          Store.Row row = new Store.Row(table, wiring.rowKey(table, userKey));
          rows.put(new Placed(row, true), serial.row(model, key));
        }
      }
    }
    return rows;
  }

  private List<Program> savedPrograms(Checkpoint checkpoint) {
    List<Program> programs = new ArrayList<>();
    for (Store.Snapshot snapshot : checkpoint.snapshots) {
      snapshot.unreleasedEvents(wiring).forEach(event -> programs.add((Program) event));
    }
    return byId(programs);
  }

  /** A row that has expired may or may not be there still. */
  @SuppressWarnings("unchecked") // The bytes were written by the table's own serializer.
  private long numberOf(int table, Object stored, long frontier) {
    var model = (ModelTable<?, Object>) ModelTable.at(workload.tables[table]);

    if (stored instanceof Expiring row) {
      return frontier > row.deadline() ? Program.MISSING : model.number(row.value());
    }
    return model.number(stored);
  }

  private static List<Program> byId(List<Program> programs) {
    return programs.stream().sorted(Comparator.comparingLong(Program::id)).toList();
  }

  private record Placed(Store.Row row, boolean atItsOwner) {}
}
