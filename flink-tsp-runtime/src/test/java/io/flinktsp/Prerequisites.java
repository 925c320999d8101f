package io.flinktsp;

import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;

/** What a test needs from outside the checkout. */
public final class Prerequisites {
  private Prerequisites() {}

  /** Returns a file of the folder {@code shared} beside the checkout. */
  public static Path shared(String name) {
    Path file = Path.of("../../shared", name).toAbsolutePath().normalize();
    require(Files.exists(file), file.toString());
    return file;
  }

  public static boolean isCi() {
    return Boolean.parseBoolean(System.getenv("CI"));
  }

  /** Skips the test aloud if something is missing, or fails it where CI is true. */
  public static void require(boolean present, String what) {
    if (!present) {
      if (isCi()) {
        throw new AssertionError(what + " is missing");
      }
      System.err.println("SKIPPED: " + what + " is missing");
      abort(what + " is missing");
    }
  }
}
