package io.flinktsp.benchmarks.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** A process that ends when it is closed, or when this JVM is told to stop. */
public final class Child implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final int MAX_POLLS = 1_500;

  private final Process process;
  private final Thread hook = new Thread(this::kill);

  public Child(ProcessBuilder builder) throws IOException {
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Returns the exit status, or nothing if the process still runs after this long. */
  Optional<Integer> await(Duration limit) throws InterruptedException {
    return process.waitFor(limit.toMillis(), MILLISECONDS)
        ? Optional.of(process.exitValue())
        : Optional.empty();
  }

  /**
   * Waits until a server says that it is ready, or else ends it. A ping would not do, since another
   * program may have taken the port first.
   */
  void awaitInLog(Path log, String ready) throws IOException, InterruptedException {
    for (int poll = 0; poll < MAX_POLLS && await(POLL).isEmpty(); poll++) {
      if (Files.readString(log, ISO_8859_1).contains(ready)) {
        return;
      }
    }
    close();
    throw new IOException("its server did not start: " + Files.readString(log, ISO_8859_1));
  }

  /** Asks the process to end, and closes this once it has or the time is up. */
  public void terminate(Duration limit) {
    process.destroy();
    process.onExit().completeOnTimeout(process, limit.toMillis(), MILLISECONDS).join();
    close();
  }

  private void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(hook);
  }

  public long pid() {
    return process.pid();
  }
}
