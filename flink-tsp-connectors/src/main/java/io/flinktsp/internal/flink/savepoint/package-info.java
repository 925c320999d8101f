/**
 * Reads and writes a shard's state outside its job.
 *
 * <p>Reading is the State Processor API's. Its writer is not used: it rebuilds an operator from
 * typed records, so it cannot carry state whose types it was not told; it loses an exception that
 * is thrown while it takes them; and it does not copy other operators' RocksDB files.
 */
@NullMarked
package io.flinktsp.internal.flink.savepoint;

import org.jspecify.annotations.NullMarked;
