package io.flinktsp.benchmarks.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** An empty {@code redis-server} on a free loopback port. It saves nothing, which is fastest. */
public final class RedisServer implements AutoCloseable {
  static final String HOW_TO_INSTALL =
      "redis-server is not on the PATH, so the Redis systems are left out."
          + " Install it with 'apt-get install redis-server' or 'brew install redis'.";

  private static final Duration POLL = Duration.ofMillis(20);
  private static final int MAX_POLLS = 1_500;

  private final Child server;
  private final int port;

  private RedisServer(Child server, int port) {
    this.server = server;
    this.port = port;
  }

  /** Looks for the program on the {@code PATH}. */
  public static Optional<Path> find() {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> Path.of(folder, "redis-server"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Starts a server that keeps its log in {@code folder}, and waits until it is ready. */
  public static RedisServer start(Path program, Path folder)
      throws IOException, InterruptedException {
    int port = freePort();
    Path log = folder.resolve("redis.log");
    Child server =
        new Child(
            new ProcessBuilder(
                    program.toAbsolutePath().toString(),
                    "--bind",
                    "127.0.0.1",
                    "--port",
                    String.valueOf(port),
                    "--save",
                    "",
                    "--appendonly",
                    "no")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile()));
    try {
      awaitReady(server, log);
      return new RedisServer(server, port);
    } catch (IOException | InterruptedException e) {
      server.close();
      throw e;
    }
  }

  /** Returns the port on 127.0.0.1. */
  public int port() {
    return port;
  }

  /** Reads the log rather than pinging, since another program may have taken the port first. */
  private static void awaitReady(Child server, Path log) throws IOException, InterruptedException {
    for (int poll = 0; poll < MAX_POLLS && server.await(POLL).isEmpty(); poll++) {
      if (Files.readString(log, ISO_8859_1).contains("Ready to accept connections")) {
        return;
      }
    }
    throw new IOException("redis-server did not start: " + Files.readString(log, ISO_8859_1));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
