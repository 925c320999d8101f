package io.flinktsp.examples.processes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * Starts JVMs that have Flink or Kafka, and nothing of ours, on their class path. None outlives
 * this.
 */
final class Jvms implements AutoCloseable {
  private final Path folder;
  private final List<String> options;
  private final ClassArchives archives;
  private final List<Process> started = new CopyOnWriteArrayList<>();
  private final Thread onExit = new Thread(this::killAll);

  /**
   * Takes the folder that has Flink's configuration, and gets the output, and options that include
   * the class path.
   */
  Jvms(Path folder, List<String> options, ClassArchives archives) {
    this.archives = archives;
    this.options = options;
    this.folder = folder;
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  Process start(String mainClass, List<?> arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                // They live for seconds, and share a few cores.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // Otherwise the loading of classes causes several full collections.
                "-XX:MetaspaceSize=256m",
                "-Djava.io.tmpdir=" + folder,
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED"));
    command.addAll(options);
    command.addAll(archives.optionsFor(mainClass));
    command.add(mainClass);
    arguments.forEach(argument -> command.add(argument.toString()));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(outputFile(started.size()).toFile());
    builder.environment().put("FLINK_CONF_DIR", folder.toString());
    Process process = builder.start();
    started.add(process);
    return process;
  }

  String outputOf(Process process) throws IOException {
    return Files.readString(outputFile(started.indexOf(process)));
  }

  /** Asks each JVM to exit, as SIGTERM does, and waits until it has. */
  void terminate() throws InterruptedException {
    started.forEach(Process::destroy);
    for (Process process : started) {
      if (!process.waitFor(3, TimeUnit.MINUTES)) {
        throw new AssertionError(process + " did not exit. Its output is in " + folder);
      }
    }
  }

  @Override
  public void close() {
    killAll();
    Runtime.getRuntime().removeShutdownHook(onExit);
  }

  private Path outputFile(int process) {
    return folder.resolve("jvm-" + process + ".out");
  }

  private void killAll() {
    started.forEach(Process::destroyForcibly);
    started.forEach(process -> process.onExit().join());
  }
}
