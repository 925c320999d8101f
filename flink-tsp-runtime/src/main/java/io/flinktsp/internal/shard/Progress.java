package io.flinktsp.internal.shard;

import io.flinktsp.internal.bundle.Bundle;
import java.util.List;

/**
 * What a shard needs, beside its rows, to carry on after a restore.
 *
 * @param frontier everything at or below this has run
 * @param unreleased the transactions above the frontier
 */
public record Progress(long frontier, List<Bundle> unreleased) {
  /** The progress of a shard that has never run. */
  public static final Progress NONE = new Progress(Long.MIN_VALUE, List.of());
}
