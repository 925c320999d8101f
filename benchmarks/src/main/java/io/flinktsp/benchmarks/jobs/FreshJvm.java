package io.flinktsp.benchmarks.jobs;

import io.flinktsp.benchmarks.trial.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.InstantiationUtil;

/**
 * Runs one measurement in a JVM of its own, which answers through {@link ChildJvm}.
 *
 * @param heap its size, as {@code -Xmx} takes it
 * @param folder where it keeps its temporary files
 */
public record FreshJvm(String heap, List<String> extraFlags, Path folder) {
  /** The flag for a JVM whose speed does not count. Touching a large heap takes seconds. */
  public static final String UNTOUCHED_HEAP = "-XX:-AlwaysPreTouch";

  private static final List<String> FLAGS =
      List.of(
          "-XX:+UseG1GC",
          "-XX:+AlwaysPreTouch",
          "-XX:+UseTransparentHugePages",
          "-XX:+ExitOnOutOfMemoryError",
          "--add-opens=java.base/java.util=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED");

  /** Runs a main class with no extra flags, in a folder that is then removed. */
  public static <T> T inTemporaryFolder(
      String heap, Class<?> main, List<String> arguments, Duration limit, Class<T> answer)
      throws IOException, InterruptedException {
    return inTemporaryFolder(heap, List.of(), main, arguments, limit, answer);
  }

  /** The same with extra flags. */
  public static <T> T inTemporaryFolder(
      String heap,
      List<String> flags,
      Class<?> main,
      List<String> arguments,
      Duration limit,
      Class<T> answer)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("flink-tsp-benchmark");
    try {
      return new FreshJvm(heap, flags, folder).run(main, arguments, limit, answer);
    } finally {
      FileUtils.deleteDirectoryQuietly(folder.toFile());
    }
  }

  /** Runs a main class, which gets the file for its answer and then the given arguments. */
  public <T> T run(Class<?> main, List<String> arguments, Duration limit, Class<T> answer)
      throws IOException, InterruptedException {
    Path output = folder.resolve("measurement");
    List<String> command = command(main);
    command.add(output.toString());
    command.addAll(arguments);

    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.INHERIT)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    try (Child jvm = new Child(builder)) {
      int status =
          jvm.await(limit)
              .orElseThrow(
                  () -> new IOException("its JVM still ran after " + limit.toSeconds() + " s"));
      if (status != 0) {
        throw new IOException("its JVM exited with status " + status);
      }
      Object read =
          InstantiationUtil.deserializeObject(Files.readAllBytes(output), main.getClassLoader());
      return answer.cast(read);
    } catch (ClassNotFoundException e) {
      throw new IOException("the benchmarks were rebuilt while they ran", e);
    }
  }

  /** Returns the command that starts such a JVM, to which arguments can be added. */
  public List<String> command(Class<?> main) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms" + heap, "-Xmx" + heap, "-Djava.io.tmpdir=" + folder));
    command.addAll(FLAGS);
    command.addAll(extraFlags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return command;
  }
}
