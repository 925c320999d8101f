package io.flinktsp.benchmarks.jobs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** An empty {@code redis-server} on a free loopback port. It saves nothing, which is fastest. */
public final class RedisServer implements Server {
  static final String HOW_TO_INSTALL =
      "redis-server is not on the PATH, so the Redis systems are left out."
          + " Install it with 'apt-get install redis-server' or 'brew install redis'.";

  private final Child server;
  private final int port;

  private RedisServer(Child server, int port) {
    this.server = server;
    this.port = port;
  }

  /** Looks for the program on the {@code PATH}. */
  public static Optional<Path> find() {
    return Server.onPath("redis-server");
  }

  /** Starts a server that keeps its log in {@code folder}, and waits until it is ready. */
  public static RedisServer start(Path program, Path folder)
      throws IOException, InterruptedException {
    int port = Server.freePort();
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
    server.awaitInLog(log, "Ready to accept connections");
    return new RedisServer(server, port);
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public void close() {
    server.close();
  }
}
