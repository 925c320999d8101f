package io.flinktsp.internal.flink;

import java.util.Set;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateBackendLoader;

/** Tells Flink's state backends apart. */
public final class KeyedBackends {
  private static final Set<String> SERIALIZING =
      Set.of(
          StateBackendLoader.ROCKSDB_STATE_BACKEND_NAME,
          StateBackendLoader.FORST_STATE_BACKEND_NAME);

  private KeyedBackends() {}

  /** Tells whether a backend holds its keyed state serialized, and not as objects. */
  public static boolean holdsBytes(KeyedStateBackend<?> backend) {
    // RocksDB answers the first question with no if its timers are on the heap.
    return backend.isSafeToReuseKVState() || isSerializingKind(backend);
  }

  private static boolean isSerializingKind(KeyedStateBackend<?> backend) {
    try {
      return SERIALIZING.contains(backend.getBackendTypeIdentifier());
    } catch (NoSuchMethodError flink120) {
      return backend.getClass().getSimpleName().startsWith("RocksDB");
    }
  }
}
