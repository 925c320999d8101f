package io.flinktsp.benchmarks.jobs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** A process that ends when it is closed, or when this JVM is told to stop. */
final class Child implements AutoCloseable {
  private final Process process;
  private final Thread hook = new Thread(this::kill);

  Child(ProcessBuilder builder) throws IOException {
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Returns the exit status, or nothing if the process still runs after this long. */
  Optional<Integer> await(Duration limit) throws InterruptedException {
    return process.waitFor(limit.toMillis(), MILLISECONDS)
        ? Optional.of(process.exitValue())
        : Optional.empty();
  }

  private void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(hook);
  }
}
