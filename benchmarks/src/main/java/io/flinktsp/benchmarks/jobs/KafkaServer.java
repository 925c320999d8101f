package io.flinktsp.benchmarks.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.common.Uuid;

/** A Kafka broker in a process of its own, on loopback. */
public final class KafkaServer implements Server {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@127.0.0.1:%<d
      log.dirs=%s
      transaction.state.log.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      """;

  private final Path folder = Files.createTempDirectory("flink-tsp-kafka");
  private final int port = Server.freePort();
  private final Child server;

  /** Returns at once. Kafka's clients wait for a broker that is starting. */
  public KafkaServer() throws IOException, InterruptedException {
    String settings =
        Files.writeString(
                folder.resolve("server.properties"),
                SETTINGS.formatted(port, Server.freePort(), folder.resolve("data")))
            .toString();
    try (Child format =
        run(
            "kafka.tools.StorageTool",
            "format",
            "--cluster-id=" + Uuid.randomUuid(),
            "--config",
            settings)) {
      if (format.await(PATIENCE).orElse(1) != 0) {
        throw new IOException(
            "The broker's storage was not formatted: " + Files.readString(folder.resolve("log")));
      }
    }
    server = run("kafka.Kafka", settings);
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public void close() {
    server.close();
    FileUtils.deleteDirectoryQuietly(folder.toFile());
  }

  private Child run(String... mainAndArguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-cp",
                System.getProperty("java.class.path")));
    command.addAll(List.of(mainAndArguments));
    return new Child(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile()));
  }
}
