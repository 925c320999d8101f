package io.flinktsp.examples.processes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** A Kafka broker as a process on the loopback interface, so that it can be killed. */
public final class ProcessBroker implements AutoCloseable {
  /** Turns a hang into a failure. */
  private static final long PATIENCE_SECONDS = 180;

  private static final String CONFIGURATION =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://%1$s:%2$d,CONTROLLER://%1$s:%3$d
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@%1$s:%3$d
      log.dirs=%4$s
      auto.create.topics.enable=false
      transaction.state.log.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      log.cleaner.dedupe.buffer.size=2097152
      log.index.size.max.bytes=1048576
      # A broker that was killed can register again only when its old session has ended.
      broker.session.timeout.ms=3000
      broker.heartbeat.interval.ms=250
      """;

  private final Jvms jvms;
  private final Path configuration;
  private final int port;
  private Process server;

  /** Formats the broker's storage in a folder and starts it. The options include the class path. */
  public ProcessBroker(Path folder, List<String> jvmOptions, ClassArchives archives)
      throws Exception {
    port = Loopback.freePort();
    configuration =
        Files.writeString(
            folder.resolve("server.properties"),
            CONFIGURATION.formatted(
                Loopback.ADDRESS, port, Loopback.freePort(), folder.resolve("data")));
    jvms = new Jvms(folder, jvmOptions, archives);
    Process format =
        jvms.start(
            "kafka.tools.StorageTool",
            List.of("format", "--cluster-id=" + Uuid.randomUuid(), "--config", configuration));
    if (!format.waitFor(PATIENCE_SECONDS, SECONDS) || format.exitValue() != 0) {
      throw new AssertionError("The broker's storage was not formatted: " + jvms.outputOf(format));
    }
    start();
  }

  public Process process() {
    return server;
  }

  public String address() {
    return Loopback.ADDRESS + ":" + port;
  }

  /** Kills the broker with SIGKILL, and starts another on its files and ports. */
  public void killAndRestart() throws Exception {
    server.destroyForcibly().waitFor();
    start();
  }

  /** Lets the broker exit in order, and starts another on its files and ports. */
  public void stopAndRestart() throws Exception {
    jvms.terminate();
    start();
  }

  @Override
  public void close() {
    jvms.close();
  }

  /**
   * The broker opens its port once it has recovered its logs and the controller has accepted it.
   */
  private void start() throws Exception {
    server = jvms.start("kafka.Kafka", List.of(configuration));
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    while (!isListening()) {
      if (server.waitFor(100, MILLISECONDS) || System.nanoTime() - deadline > 0) {
        throw new AssertionError("The broker did not start: " + jvms.outputOf(server));
      }
    }
  }

  private boolean isListening() {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException refused) {
      return false;
    }
  }
}
