/**
 * Runs one transaction: its access set, the interpreter and the commit. It imports nothing from
 * Flink, and knows nothing of schedules, state backends or other shards.
 */
@NullMarked
package io.flinktsp.internal.txn;

import org.jspecify.annotations.NullMarked;
