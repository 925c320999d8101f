package io.flinktsp.examples.ledger.input;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file that both the client and a TaskManager can open. */
public final class InputFile implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;

  /** Absolute, because a TaskManager has another working directory. Null for the sample. */
  private final @Nullable String path;

  private InputFile(String name, @Nullable String path) {
    this.name = name;
    this.path = path;
  }

  /** Returns the file, after checking that it can be read. */
  public static InputFile of(Path path) {
    if (!Files.exists(path)) {
      throw new InputException(path + " does not exist");
    } else if (Files.isDirectory(path)) {
      throw new InputException(path + " is a folder. Give each of its files with --input");
    } else if (!Files.isRegularFile(path)) {
      throw new InputException(path + " is not a regular file, and the ledger reads input twice");
    } else if (!Files.isReadable(path)) {
      throw new InputException(path + " cannot be read: permission denied");
    }
    return new InputFile(path.toString(), path.toAbsolutePath().toString());
  }

  /** Returns the small file that comes in the jar. */
  public static InputFile sample() {
    return new InputFile("sample.csv", null);
  }

  /** Returns the name as the user gave it. */
  public String name() {
    return name;
  }

  InputStream open() throws IOException {
    return path == null
        ? requireNonNull(InputFile.class.getResourceAsStream(name), name)
        : Files.newInputStream(Path.of(path));
  }
}
