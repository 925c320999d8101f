package io.flinktsp.examples.ledger;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** The folder that one run writes to. */
record OutputFolder(Path path) {
  static OutputFolder temporary() throws IOException {
    return new OutputFolder(Files.createTempDirectory("ledger-"));
  }

  static org.apache.flink.core.fs.Path forFlink(Path path) {
    return new org.apache.flink.core.fs.Path(path.toAbsolutePath().toUri());
  }

  JsonLinesFolder<OutcomeLine> outcomes() {
    return new JsonLinesFolder<>(path.resolve("outcomes"), OutcomeLine.class);
  }

  JsonLinesFolder<BalanceLine> balances() {
    return new JsonLinesFolder<>(path.resolve("balances"), BalanceLine.class);
  }

  /** Returns where checkpoints go, unless Flink's configuration names a place. */
  Path checkpoints() {
    return path.resolve(".checkpoints");
  }

  void checkUnused() throws IOException {
    if (Files.isDirectory(path)) {
      try (Stream<Path> content = Files.list(path)) {
        if (content.findAny().isPresent()) {
          throw inUse();
        }
      }
    } else if (Files.exists(path)) {
      throw new IllegalArgumentException("the output folder " + path + " is a file");
    }
  }

  /** Makes the folders. Of two runs that found the place unused, only one gets through. */
  void claim() throws IOException {
    try {
      Files.createDirectories(path);
      Files.createDirectory(outcomes().path());
      Files.createDirectory(balances().path());
    } catch (FileAlreadyExistsException e) {
      throw inUse();
    } catch (FileSystemException e) {
      String reason = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new IllegalArgumentException("cannot create the output folder " + path + ": " + reason);
    }
  }

  /** Makes the folders if the run that is being resumed wrote somewhere else. */
  void reopen() throws IOException {
    Files.createDirectories(outcomes().path());
    Files.createDirectories(balances().path());
  }

  /** Gives up the claim of a run that did not start, so that the next can use the same folder. */
  void release() throws IOException {
    Files.delete(outcomes().path());
    Files.delete(balances().path());
    FileUtils.deleteDirectoryQuietly(checkpoints().toFile());
  }

  /** Leaves only the results of a run that is complete. */
  void tidy() throws IOException {
    outcomes().deleteAbandonedFiles();
    balances().deleteAbandonedFiles();
    FileUtils.deleteDirectoryQuietly(checkpoints().toFile());
  }

  private IllegalArgumentException inUse() {
    return new IllegalArgumentException(
        "the output folder " + path + " is already in use. Give a new or empty one");
  }
}
