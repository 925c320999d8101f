package io.flinktsp.internal.flink.savepoint;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The files of a command log. Each has a head, frames and an end mark. A frame has the position
 * before its block and the hash after it, so the names of the files mean nothing, and a block that
 * is changed, missing or from another run shows.
 */
public final class LogFiles {
  static final String SUFFIX = ".log";
  static final int END = 'E';

  private static final int FRAME = 'F';
  private static final int MAGIC = 0x54535043; // TSPC
  private static final int VERSION = 1;

  private LogFiles() {}

  static byte[] head() {
    return ByteBuffer.allocate(2 * Integer.BYTES).putInt(MAGIC).putInt(VERSION).array();
  }

  static byte[] frame(LogPosition before, byte[] block, LogPosition after) {
    return ByteBuffer.allocate(1 + 3 * Long.BYTES + Integer.BYTES + block.length)
        .put((byte) FRAME)
        .put(before.toBytes())
        .putInt(block.length)
        .put(block)
        .putLong(after.hash())
        .array();
  }

  /**
   * Checks the log from a position to its end, and only then passes on its blocks.
   *
   * @param from null for the earliest block that the folder has
   * @throws IOException if it is cut short, is damaged, has a gap or is of another run
   */
  public static void read(
      String folder, @Nullable LogPosition from, ThrowingConsumer<byte[], Exception> blocks)
      throws Exception {
    List<Part> parts = partsIn(Target.absolute(folder));
    LogPosition start = from != null ? from : parts.get(0).first;
    // Files that end before the start may have been deleted, or damaged, with no harm.
    int first = 0;
    while (first + 1 < parts.size()
        && parts.get(first).first.blocks() < start.blocks()
        && parts.get(first + 1).first.blocks() <= start.blocks()) {
      first++;
    }
    parts = parts.subList(first, parts.size());
    walk(folder, parts, start, block -> {});
    walk(folder, parts, start, blocks);
  }

  private static void walk(
      String folder,
      List<Part> parts,
      LogPosition start,
      ThrowingConsumer<byte[], Exception> blocks)
      throws Exception {
    LogPosition position = parts.get(0).first;
    boolean started = position.isSame(start);
    if (position.blocks() > start.blocks()) {
      throw new IOException(
          "The command log in %s begins with block %d, but the savepoint needs it from block %d"
              .formatted(folder, position.blocks(), start.blocks()));
    }
    for (Part part : parts) {
      try (Reader reader = new Reader(part.file)) {
        for (LogPosition at = reader.nextFrame(); at != null; at = reader.nextFrame()) {
          if (!at.isSame(position)) {
            throw reader.fault(
                at.blocks() > position.blocks()
                    ? "goes on with block %d, but block %d is missing"
                        .formatted(at.blocks(), position.blocks())
                    : "has a block %d of another run. Give each run from an older savepoint a folder of its own"
                        .formatted(at.blocks()));
          }
          byte[] block = reader.block();
          position = position.after(block);
          reader.checkHash(position);
          if (started) {
            blocks.accept(block);
          }
          started |= position.isSame(start);
        }
      } catch (EOFException e) {
        throw cutShort(part.file, e);
      }
    }
    if (!started) {
      throw new IOException(
          "The command log in %s %s"
              .formatted(
                  folder,
                  position.blocks() < start.blocks()
                      ? "ends before the savepoint"
                      : "is not of the run that took the savepoint"));
    }
  }

  /** Flink hides the files that no checkpoint has committed, by a leading dot. */
  private static List<Part> partsIn(Path folder) throws IOException {
    FileSystem files = folder.getFileSystem();
    List<Part> parts = new ArrayList<>();
    for (FileStatus status : files.exists(folder) ? files.listStatus(folder) : new FileStatus[0]) {
      String name = status.getPath().getName();
      if (!status.isDir() && !name.startsWith(".") && name.endsWith(SUFFIX)) {
        try (Reader reader = new Reader(status.getPath())) {
          LogPosition first = reader.nextFrame();
          if (first == null) {
            throw reader.fault("is damaged: it has no block");
          }
          parts.add(new Part(status.getPath(), first));
        } catch (EOFException e) {
          throw cutShort(status.getPath(), e);
        }
      }
    }
    if (parts.isEmpty()) {
      throw new IOException(folder + " has no command log: no file there ends in " + SUFFIX);
    }
    parts.sort(Comparator.comparingLong(part -> part.first.blocks()));
    return parts;
  }

  private static IOException cutShort(Path file, EOFException cause) {
    return new IOException("The command log's file " + file + " is cut short", cause);
  }

  private record Part(Path file, LogPosition first) {}

  private static final class Reader implements AutoCloseable {
    private final Path file;
    private final long fileBytes;
    private final DataInputStream in;
    private boolean headRead;

    Reader(Path file) throws IOException {
      this.file = file;
      fileBytes = file.getFileSystem().getFileStatus(file).getLen();
      in = new DataInputStream(new BufferedInputStream(file.getFileSystem().open(file)));
    }

    /** Returns the position before the next block, or null at the end mark. */
    @Nullable LogPosition nextFrame() throws IOException {
      if (!headRead) {
        readHead();
      }
      int mark = in.readByte();
      if (mark == FRAME) {
        return LogPosition.read(in);
      }
      if (mark != END || in.read() >= 0) {
        throw fault("is damaged: something other than a block follows");
      }
      return null;
    }

    byte[] block() throws IOException {
      int length = in.readInt();
      if (length < 0 || length > fileBytes) {
        throw fault("is cut short or damaged: a block is longer than the file");
      }
      byte[] block = new byte[length];
      in.readFully(block);
      return block;
    }

    void checkHash(LogPosition after) throws IOException {
      if (in.readLong() != after.hash()) {
        throw fault(
            "is damaged: block %d does not match its checksum".formatted(after.blocks() - 1));
      }
    }

    IOException fault(String what) {
      return new IOException("The command log's file " + file + " " + what);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }

    private void readHead() throws IOException {
      if (in.readInt() != MAGIC) {
        throw fault("is damaged, or is no command log");
      }
      int version = in.readInt();
      if (version != VERSION) {
        throw fault(
            "has format version %d, but this release of flink-tsp reads version %d"
                .formatted(version, VERSION));
      }
      headRead = true;
    }
  }
}
