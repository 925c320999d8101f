package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A budget of heap for values that wait for a moment, and a temporary file for those beyond it.
 * Making their senders wait instead could stop the very work that frees the heap. Nothing here
 * outlasts a barrier, so the file is in no snapshot. Any thread may call this.
 */
public final class SpillFile implements AutoCloseable {
  private static final long MOST_BATCH_BYTES = 1 << 20;
  private static final long MOST_UNCOUNTED_BYTES = 256;

  private final long budget;
  private final Path folder;
  private final AtomicLong onHeap = new AtomicLong();

  // Guarded by this. The file is made when it is first needed.
  private @Nullable RandomAccessFile file;
  private @Nullable File name;
  private long end;
  private long records;
  private boolean closed;

  public SpillFile(long budget, Path folder) {
    this.budget = budget;
    this.folder = folder;
  }

  /** Returns a budget that is never spent. */
  public static SpillFile unlimited() {
    return new SpillFile(Long.MAX_VALUE, Path.of(""));
  }

  /**
   * Returns at how many bytes a batch of values is cut, since a batch is on the heap as a whole.
   */
  public long batchBytes() {
    return Math.min(MOST_BATCH_BYTES, budget / 4);
  }

  /** Tells whether a value takes no more than what keeps track of it, so that counts bound it. */
  boolean isNegligible(long bytes) {
    return bytes <= Math.min(MOST_UNCOUNTED_BYTES, budget / 1024);
  }

  /** Takes bytes from the budget, if it has them. */
  public boolean tryReserve(long bytes) {
    if (onHeap.addAndGet(bytes) <= budget) {
      return true;
    }
    unreserve(bytes);
    return false;
  }

  public void unreserve(long bytes) {
    onHeap.addAndGet(-bytes);
  }

  /** Writes a record, which must later be {@linkplain #free freed}, and returns its position. */
  public synchronized long append(byte[] record) throws IOException {
    long position = end;
    if (!closed) { // A sender may outlive a shard that has failed, and must not hide why it did.
      RandomAccessFile out = open();
      out.seek(position);
      out.write(ByteBuffer.allocate(Integer.BYTES).putInt(record.length).array());
      out.write(record);
      end = after(position, record);
      records++;
    }
    return position;
  }

  public synchronized byte[] read(long position) throws IOException {
    RandomAccessFile in = requireNonNull(file);
    byte[] length = new byte[Integer.BYTES];
    in.seek(position);
    in.readFully(length);
    byte[] record = new byte[ByteBuffer.wrap(length).getInt()];
    in.readFully(record);
    return record;
  }

  /** Returns the position of the record that was appended right after this one. */
  public static long after(long position, byte[] record) {
    return position + Integer.BYTES + record.length;
  }

  /** Says that one record is needed no longer. The file is emptied once none is. */
  public synchronized void free() throws IOException {
    if (--records == 0) {
      requireNonNull(file).setLength(0);
      end = 0;
    }
  }

  /** Tells whether nothing is counted against the budget, and nothing is in the file. */
  public synchronized boolean isEmpty() {
    return records == 0 && onHeap.get() == 0;
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (file != null) {
      file.close();
      Files.deleteIfExists(requireNonNull(name).toPath());
    }
  }

  private RandomAccessFile open() throws IOException {
    if (file == null) {
      name = Files.createTempFile(folder, "tsp-spill-", null).toFile();
      file = new RandomAccessFile(name, "rw");
      // Where the system allows this, not even a killed process leaves the file behind.
      boolean unused = name.delete();
    }
    return file;
  }
}
