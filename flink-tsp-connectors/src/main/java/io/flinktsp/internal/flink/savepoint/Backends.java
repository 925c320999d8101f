package io.flinktsp.internal.flink.savepoint;

import java.io.IOException;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SavepointKeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.DynamicCodeLoadingException;
import org.jspecify.annotations.Nullable;

/** Picks the backend that holds a table while it is read or written. */
final class Backends {
  private static final String ROCKSDB = StateBackendLoader.ROCKSDB_STATE_BACKEND_NAME;
  private static final String HEAP = StateBackendLoader.HASHMAP_STATE_BACKEND_NAME;
  private static final String ROCKSDB_CLASS = "org/rocksdb/RocksDB.class";

  private Backends() {}

  /** Native state needs the backend that wrote it. The rest is kept off the heap if it can be. */
  static StateBackend pick(ReadableConfig job, @Nullable StoredOperator stored) throws IOException {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Configuration config = Configuration.fromMap(job.toMap());
    KeyedStateHandle handle = stored == null ? null : stored.anyHandle();
    if (handle != null && !(handle instanceof SavepointKeyedStateHandle)) {
      boolean fromRocksDb = handle instanceof IncrementalKeyedStateHandle;
      config.set(StateBackendOptions.STATE_BACKEND, fromRocksDb ? ROCKSDB : HEAP);
    } else if (!config.contains(StateBackendOptions.STATE_BACKEND)) {
      boolean hasRocksDb = loader.getResource(ROCKSDB_CLASS) != null;
      config.set(StateBackendOptions.STATE_BACKEND, hasRocksDb ? ROCKSDB : HEAP);
    }
    try {
      return StateBackendLoader.loadStateBackendFromConfig(config, loader, null);
    } catch (DynamicCodeLoadingException e) {
      throw new IllegalStateException(
          "The state backend '%s' is needed, but is not on the class path"
              .formatted(config.get(StateBackendOptions.STATE_BACKEND)),
          e);
    }
  }

  /** Neither the State Processor API's reader nor our writer can go on from a checkpoint. */
  static void checkNoCheckpoints(StreamExecutionEnvironment env) {
    if (env.getCheckpointConfig().isCheckpointingEnabled()) {
      throw new IllegalStateException(
          ("A job that reads or writes a savepoint would lose rows if it resumed from a checkpoint."
                  + " Unset %s, or call env.getCheckpointConfig().disableCheckpointing().")
              .formatted(CheckpointingOptions.CHECKPOINTING_INTERVAL.key()));
    }
  }
}
