package io.flinktsp.internal.store;

import java.util.List;

/** Keeps a table as one block of rows per key group. */
public interface BlockState {
  /** Replaces all blocks. The list is indexed by key group, and nobody changes a block again. */
  void replace(List<Rows> blocks) throws Exception;
}
