package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.row.Placement;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Program.Twist;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import io.flinktsp.simulation.Checkpoint.Reception;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks that a checkpoint holds exactly what a serial run has at its frontier. */
record Audit(Workload workload, Wiring wiring) {

  void check(Checkpoint checkpoint) {
    long frontier = checkpoint.frontier();
    SerialExecutor serial = new SerialExecutor();
    SerialExecutor tooLate = new SerialExecutor();
    tooLate.play(new Cue.Watermark(Long.MAX_VALUE));
    List<Program> unreleased = new ArrayList<>();
    for (Reception reception : checkpoint.receptions()) {
      Cue.Send send = reception.send();
      (reception.late() ? tooLate : serial).play(send);
      if (!reception.late() && send.timestamp() > frontier && reachesAShard(send)) {
        unreleased.add((Program) send.event());
      }
    }
    serial.play(new Cue.Watermark(frontier));

    List<Verdict> verdicts = new ArrayList<>(serial.verdicts());
    verdicts.addAll(tooLate.verdicts());
    Verdict.assertSame(checkpoint.verdicts, verdicts);
    assertThat(savedRows(checkpoint)).as("the rows at %d", frontier).isEqualTo(rowsOf(serial));
    assertThat(savedPrograms(checkpoint))
        .as("the unreleased transactions at %d", frontier)
        .isEqualTo(byId(unreleased));
    for (Store.Snapshot snapshot : checkpoint.snapshots) {
      assertThat(snapshot.frontier()).as("a shard's frontier").isEqualTo(frontier);
    }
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
              (row, bytes) ->
                  rows.put(
                      new Placed(row, placement.ownerOf(row.key().code()) == shard),
                      numberOf(row.table(), bytes)));
    }
    return rows;
  }

  private Map<Placed, Long> rowsOf(SerialExecutor serial) {
    Map<Placed, Long> rows = new HashMap<>();
    for (int table = 0; table < workload.tables.length; table++) {
      int model = workload.tables[table];
      for (int key = 0; key < workload.keysOf(model); key++) {
        if (serial.row(model, key) != Program.MISSING) {
          Object userKey = ModelTable.ALL.get(model).key(key);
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

  @SuppressWarnings("unchecked") // The bytes were written by the table's own serializer.
  private long numberOf(int table, byte[] bytes) {
    var model = (ModelTable<?, Object>) ModelTable.ALL.get(workload.tables[table]);
    return model.number(Wire.read(wiring.values.get(table), bytes));
  }

  private static boolean reachesAShard(Cue.Send send) {
    Twist twist = ((Program) send.event()).twist();
    return twist != Twist.SKIP && twist != Twist.THROW_IN_PRE_PROCESS;
  }

  private static List<Program> byId(List<Program> programs) {
    return programs.stream().sorted(Comparator.comparingLong(Program::id)).toList();
  }

  private record Placed(Store.Row row, boolean atItsOwner) {}
}
