package io.flinktsp.benchmarks.engine;

import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.TableStore;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * MVLK: each write makes a new version of its row, in a slot of its own. An access waits only until
 * the row's low water mark, its count of finished writes, has reached the version before it.
 */
final class VersionScheme extends OrderedScheme {
  private final List<TableStore> tables;

  // By row.
  private final int[] writesIssued;
  private final AtomicIntegerArray lowWaterMarks;
  private final int[] rowSlots;

  /** The slot of the row's newest version in this wave, which is negative, or else 0. */
  private final int[] newest;

  // By access.
  private int[] versions = {};
  private int[] sources = {};

  private final int[] rowsWritten;
  private int rowsWrittenCount;

  VersionScheme(Team team, List<TableStore> tables, int keysPerTable) {
    super(team, keysPerTable);
    this.tables = tables;
    writesIssued = new int[tables.size() * keysPerTable];
    lowWaterMarks = new AtomicIntegerArray(writesIssued.length);
    rowSlots = new int[writesIssued.length];
    newest = new int[writesIssued.length];
    rowsWritten = new int[writesIssued.length];
  }

  @Override
  public void run(Wave wave) throws Exception {
    reserveVersions(wave);
    super.run(wave);
    for (int i = 0; i < rowsWrittenCount; i++) {
      int row = rowsWritten[i];
      TableStore table = tables.get(tableOf(row));
      table.write(rowSlots[row], table.value(newest[row]));
      newest[row] = 0;
    }
    rowsWrittenCount = 0;
    tables.forEach(table -> table.borrowed().clear());
  }

  @Override
  int insertLock(Wave wave, int access, int row, boolean write) {
    sources[access] = newest[row] < 0 ? newest[row] : wave.slot(access);
    if (!write) {
      return writesIssued[row];
    }
    if (newest[row] == 0) {
      rowSlots[row] = wave.slot(access);
      rowsWritten[rowsWrittenCount++] = row;
    }
    newest[row] = versions[access];
    return writesIssued[row]++;
  }

  @Override
  void awaitLock(Wave wave, int access, int row, boolean write, int ticket) {
    Team.await(lowWaterMarks, row, ticket);
    if (write) {
      TableStore table = tables.get(tableOf(row));
      table.write(versions[access], table.value(sources[access]));
    }
    wave.setSlot(access, write ? versions[access] : sources[access]);
  }

  @Override
  void releaseLock(int row, boolean write) {
    if (write) {
      lowWaterMarks.setRelease(row, lowWaterMarks.getPlain(row) + 1);
    }
  }

  /** Slots cannot be added while transactions run. */
  private void reserveVersions(Wave wave) {
    if (versions.length < wave.accesses()) {
      versions = new int[2 * wave.accesses()];
      sources = new int[versions.length];
    }
    int access = 0;
    for (int position = 0; position < wave.size(); position++) {
      Bundle bundle = wave.bundle(position);
      int index = wave.index(position);
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++, access++) {
        if (bundle.keys().isWrite(key)) {
          versions[access] = tables.get(bundle.keys().table(key)).borrowed().add();
        }
      }
    }
  }
}
