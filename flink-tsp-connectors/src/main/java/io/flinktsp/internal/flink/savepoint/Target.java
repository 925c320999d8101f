package io.flinktsp.internal.flink.savepoint;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.state.CheckpointStorageLocation;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStorageLocation;
import org.jspecify.annotations.Nullable;

/** The folder of a savepoint that is being written. */
record Target(Path folder) implements Serializable {
  /**
   * With no state inline in the metadata, where Flink names it by path, the folder can be moved.
   */
  private static final int INLINE_BYTES = 0;

  private static final int BUFFER_BYTES = 64 * 1024;

  /** Returns the target, or throws if writing there could harm anything. */
  static Target unused(String pointer, @Nullable SavepointFiles source) throws IOException {
    Path folder = absolute(pointer);
    if (source != null && (folder + "/").startsWith(source.folder() + "/")) {
      throw new IllegalArgumentException(
          "%s is in the savepoint that is read, which is never changed. Write to another folder."
              .formatted(pointer));
    }
    FileSystem files = folder.getFileSystem();
    if (files.exists(folder)
        && (!files.getFileStatus(folder).isDir() || files.listStatus(folder).length > 0)) {
      throw new IllegalArgumentException(
          "%s is already in use. Write the savepoint to a new or empty folder.".formatted(pointer));
    }
    return new Target(folder);
  }

  /** A TaskManager has another working directory than the client. */
  static Path absolute(String pointer) throws IOException {
    Path path = new Path(pointer);
    return path.makeQualified(path.getFileSystem());
  }

  CheckpointStorageLocation open() throws IOException {
    return new FsCheckpointStorageLocation(
        folder.getFileSystem(),
        folder,
        folder,
        folder,
        AbstractFsCheckpointStorageAccess.encodePathAsReference(folder),
        INLINE_BYTES,
        BUFFER_BYTES);
  }
}
