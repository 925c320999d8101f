package io.flinktsp.benchmarks.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** An empty PostgreSQL on a free loopback port, which commits without waiting for the disk. */
public final class PostgresServer implements Server {
  public static final String HOW_TO_INSTALL =
      "PostgreSQL was not found, so postgres is left out. Install it with 'apt-get install postgresql'.";

  private static final Path DEBIANS_VERSIONS = Path.of("/usr/lib/postgresql");
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final List<String> SETTINGS =
      List.of(
          "listen_addresses=127.0.0.1",
          "unix_socket_directories=",
          "synchronous_commit=off",
          "shared_buffers=2GB",
          "wal_level=minimal",
          "max_wal_senders=0",
          "max_wal_size=8GB",
          "checkpoint_timeout=30min",
          "jit=off");

  private final Child server;
  private final Path folder;
  private final int port;

  private PostgresServer(Child server, Path folder, int port) {
    this.server = server;
    this.folder = folder;
    this.port = port;
  }

  /** Looks for the folder of its programs on the {@code PATH}, and where Debian puts it. */
  public static Optional<Path> find() {
    File[] versions = requireNonNullElse(DEBIANS_VERSIONS.toFile().listFiles(), new File[0]);
    return Server.onPath("initdb")
        .map(Path::getParent)
        .or(
            () ->
                Stream.of(versions)
                    .map(version -> version.toPath().resolve("bin"))
                    .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                    .findFirst());
  }

  /** Starts a server in a temporary folder of its own, and waits until it is ready. */
  public static PostgresServer start(Path programs) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("flink-tsp-postgres");
    try {
      if (isRoot()) {
        Files.setOwner(
            folder,
            folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
      }
      Path log = folder.resolve("log");
      try (Child initdb =
          run(
              programs.resolve("initdb"),
              log,
              List.of("-D", "data", "-U", "postgres", "-A", "trust", "--no-locale", "--no-sync"))) {
        if (initdb.await(PATIENCE).orElse(1) != 0) {
          throw new IOException("initdb failed: " + Files.readString(log, ISO_8859_1));
        }
      }
      int port = Server.freePort();
      List<String> arguments = new ArrayList<>(List.of("-D", "data", "-p", String.valueOf(port)));
      SETTINGS.forEach(setting -> arguments.add("--" + setting));
      Child server = run(programs.resolve("postgres"), log, arguments);
      server.awaitInLog(log, "ready to accept connections");
      return new PostgresServer(server, folder, port);
    } catch (IOException | InterruptedException e) {
      FileUtils.deleteDirectoryQuietly(folder.toFile());
      throw e;
    }
  }

  @Override
  public int port() {
    return port;
  }

  /** A server that is killed would leave its shared memory behind. */
  @Override
  public void close() {
    server.terminate(PATIENCE);
    FileUtils.deleteDirectoryQuietly(folder.toFile());
  }

  private static Child run(Path program, Path log, List<String> arguments) throws IOException {
    // PostgreSQL refuses to run as root.
    List<String> command =
        new ArrayList<>(isRoot() ? List.of("setpriv", "--reuid=nobody") : List.of());
    command.add(program.toString());
    command.addAll(arguments);
    return new Child(
        new ProcessBuilder(command)
            .directory(requireNonNull(log.getParent()).toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile()));
  }

  private static boolean isRoot() {
    return "root".equals(System.getProperty("user.name"));
  }
}
