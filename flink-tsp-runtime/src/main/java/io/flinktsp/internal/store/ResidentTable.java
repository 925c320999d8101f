package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.RowKey;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * All of a shard's rows of one table, for a backend that would hold them on the heap anyway. They
 * are saved in bulk, as one block per key group, so that no row costs an object or a lookup there.
 */
public final class ResidentTable extends TableStore {
  private static final int MIN_TRIM_SIZE = 1 << 16;

  private final BlockState store;
  private final KeyGroups keyGroups;
  private int trimSize = MIN_TRIM_SIZE;

  /** Whether a deletion was trimmed away before it was saved. */
  private boolean unsavedDeletion;

  public ResidentTable(SlotContent content, BlockState store, KeyGroups keyGroups) {
    super(content);
    this.store = store;
    this.keyGroups = keyGroups;
  }

  @Override
  void snapshot() throws Exception {
    Rows rows = rows();
    boolean changed = unsavedDeletion;
    for (int slot = 0; slot < rows.size(); slot++) {
      changed |= takeDirty(slot);
    }
    if (changed) {
      store.replace(blocksOf(rows));
    }
    unsavedDeletion = false;
  }

  @Override
  public void scan(Visitor visitor) throws Exception {
    scanSlots(visitor);
  }

  /** Drops the slots of missing rows, which reads and deletions leave behind. */
  @Override
  void shrink() {
    Rows rows = rows();
    if (rows.size() < trimSize) {
      return;
    }
    int present = 0;
    for (int slot = 0; slot < rows.size(); slot++) {
      if (canExpire() && isExpired(rows.value(slot))) {
        write(slot, null);
      }
      present += rows.isPresent(slot) ? 1 : 0;
    }
    if (present < rows.size() / 2) {
      for (int slot = 0; slot < rows.size(); slot++) {
        unsavedDeletion |= !rows.isPresent(slot) && takeDirty(slot);
      }
      retain(rows::isPresent);
    }
    trimSize = Math.max(MIN_TRIM_SIZE, rows().size() + rows().size() / 2);
  }

  @Override
  Stream<RowKey> storedKeys() {
    return keysInSlots().stream();
  }

  @Override
  void load(int from, int to) {
    // A row that has no slot does not exist.
  }

  private List<Rows> blocksOf(Rows rows) {
    short[] groups = new short[rows.size()];
    int[] sizes = new int[keyGroups.count()];
    for (int slot = 0; slot < groups.length; slot++) {
      if (rows.isPresent(slot)) {
        groups[slot] = (short) keyGroups.groupOf(rows.code(slot));
        sizes[groups[slot]]++;
      }
    }
    Rows[] blocks = new Rows[sizes.length];
    Arrays.setAll(blocks, group -> new Rows(rows.isPacked(), sizes[group]));
    for (int slot = 0; slot < groups.length; slot++) {
      if (rows.isPresent(slot)) {
        blocks[groups[slot]].add(rows, slot);
      }
    }
    return List.of(blocks);
  }
}
