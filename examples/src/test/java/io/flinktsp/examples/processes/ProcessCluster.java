package io.flinktsp.examples.processes;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A JobManager and two TaskManagers, as processes on the loopback interface. */
public final class ProcessCluster implements AutoCloseable {
  /** Turns a hang into a failure. No test comes near it. */
  private static final long PATIENCE_SECONDS = 180;

  private static final String LOOPBACK = "127.0.0.1";
  private static final Pattern SUBMITTED = Pattern.compile("submitted with JobID (\\p{XDigit}+)");
  private static final Pattern STOPPED = Pattern.compile("Savepoint completed. Path: (\\S+)");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String CONFIGURATION =
      """
      jobmanager.rpc.address: %1$s
      jobmanager.bind-host: %1$s
      jobmanager.rpc.port: %2$d
      rest.address: %1$s
      rest.bind-address: %1$s
      rest.port: %3$d
      taskmanager.host: %1$s
      taskmanager.bind-host: %1$s
      io.tmp.dirs: '%4$s'
      web.tmpdir: '%4$s'
      web.refresh-interval: 100
      # Flink's start scripts would work these out.
      taskmanager.cpu.cores: 1
      taskmanager.memory.task.heap.size: 256m
      taskmanager.memory.task.off-heap.size: 0m
      taskmanager.memory.network.min: 64m
      taskmanager.memory.network.max: 64m
      taskmanager.memory.managed.size: 64m
      taskmanager.memory.framework.heap.size: 128m
      taskmanager.memory.framework.off-heap.size: 128m
      taskmanager.memory.jvm-metaspace.size: 256m
      taskmanager.memory.jvm-overhead.min: 192m
      taskmanager.memory.jvm-overhead.max: 192m
      # A dead TaskManager is noticed after two heartbeats, and a slow one is not taken for dead.
      heartbeat.interval: 500ms
      execution.checkpointing.interval: 300ms
      execution.checkpointing.unaligned.enabled: true
      restart-strategy.type: fixed-delay
      restart-strategy.fixed-delay.delay: 2s
      """;

  private final Jvms jvms;
  private final Path folder;
  private final int restPort;
  private final Process jobManager;
  private final Deque<Process> taskManagers = new ArrayDeque<>();

  /** Runs on the dependencies that the build has listed as provided, with one slot each. */
  ProcessCluster(Path folder) throws IOException {
    this(
        folder,
        List.of("-cp", Files.readString(Path.of("target/flink.classpath")).strip()),
        "restart-strategy.fixed-delay.attempts: 10\n");
  }

  /** Starts the processes, and does not wait for them. The settings are lines of YAML. */
  public ProcessCluster(Path folder, List<String> jvmOptions, String settings) throws IOException {
    this.folder = folder;
    try (ServerSocket rpc = freePort();
        ServerSocket rest = freePort()) {
      restPort = rest.getLocalPort();
      Files.writeString(
          folder.resolve("config.yaml"),
          CONFIGURATION.formatted(LOOPBACK, rpc.getLocalPort(), restPort, folder) + settings);
    }
    jvms = new Jvms(folder, jvmOptions);
    jobManager = startService("entrypoint.StandaloneSessionClusterEntrypoint");
    startTaskManager();
    startTaskManager();
  }

  /** Does what {@code flink run --detached} does, and returns the job's id. */
  public String submit(Object... arguments) throws Exception {
    await(
        "two free TaskManagers",
        () -> {
          JsonNode overview = get("overview");
          return overview.path("taskmanagers").asInt() == 2
              && overview.path("slots-available").equals(overview.path("slots-total"));
        });
    List<Object> command = new ArrayList<>(List.of("run", "--detached"));
    command.addAll(List.of(arguments));
    return runClient(command, SUBMITTED);
  }

  /** Does what {@code flink stop} does, and returns the savepoint's path. */
  public String stop(String job, Path savepoints) throws Exception {
    return runClient(List.of("stop", "--savepointPath", savepoints.toUri(), job), STOPPED);
  }

  /** Returns the JobManager, and then the TaskManagers from the older to the newer. */
  public List<Process> processes() {
    return Stream.concat(Stream.of(jobManager), taskManagers.stream()).toList();
  }

  /** Kills the older TaskManager with SIGKILL, starts another, and returns the exit status. */
  public int killAndReplaceTaskManager() throws Exception {
    int status = taskManagers.remove().destroyForcibly().waitFor();
    startTaskManager();
    return status;
  }

  /** Waits for something that a job brings about, and throws if the job fails first. */
  public void await(String job, String what, Callable<Boolean> condition) throws Exception {
    await(
        what,
        () -> {
          if (stateOf(job).equals("FAILED")) {
            throw new AssertionError("The job failed: " + get("jobs/" + job + "/exceptions"));
          }
          return condition.call();
        });
  }

  public void awaitSuccess(String job) throws Exception {
    await(job, "the job to finish", () -> stateOf(job).equals("FINISHED"));
  }

  /** Returns a count of the job's checkpoints: completed, failed or restored. */
  public long checkpoints(String job, String kind) throws IOException {
    return get("jobs/" + job + "/checkpoints").at("/counts/" + kind).asLong();
  }

  /** Returns how many of the job's latest checkpoints have run out of time. */
  public long expiredCheckpoints(String job) throws IOException {
    return get("jobs/" + job + "/checkpoints")
        .path("history")
        .findValuesAsText("failure_message")
        .stream()
        .filter(message -> message.contains("expired"))
        .count();
  }

  /** Returns the TaskManager of each of the job's shards. */
  List<String> shardLocations(String job) throws IOException {
    for (JsonNode vertex : get("jobs/" + job).path("vertices")) {
      if (vertex.path("name").asText().contains(": shard")) {
        return get("jobs/" + job + "/vertices/" + vertex.path("id").asText())
            .findValuesAsText("taskmanager-id");
      }
    }
    return List.of();
  }

  @Override
  public void close() {
    jvms.close();
  }

  private void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    while (!condition.call()) {
      checkAlive(jobManager);
      for (Process taskManager : taskManagers) {
        checkAlive(taskManager);
      }
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Waited in vain for " + what + ": " + get("jobs/overview"));
      }
      Thread.sleep(100);
    }
  }

  private String runClient(List<?> command, Pattern answer) throws Exception {
    Process client = jvms.start("org.apache.flink.client.cli.CliFrontend", command);
    await("the client to end", () -> !client.isAlive());
    Matcher found = answer.matcher(jvms.outputOf(client));
    if (client.exitValue() != 0 || !found.find()) {
      throw new AssertionError("flink " + command + " failed: " + jvms.outputOf(client));
    }
    return found.group(1);
  }

  private void checkAlive(Process process) throws IOException {
    if (!process.isAlive()) {
      throw new AssertionError(process + " ended by itself: " + jvms.outputOf(process));
    }
  }

  private String stateOf(String job) throws IOException {
    return get("jobs/" + job + "/status").path("status").asText();
  }

  /** Returns nothing while the JobManager has no answer yet. */
  private JsonNode get(String path) throws IOException {
    URLConnection connection =
        URI.create("http://%s:%d/%s".formatted(LOOPBACK, restPort, path))
            .toURL()
            .openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout((int) SECONDS.toMillis(PATIENCE_SECONDS));
    try (var answer = connection.getInputStream()) {
      return JSON.readTree(answer);
    } catch (IOException starting) {
      return JSON.missingNode();
    }
  }

  private void startTaskManager() throws IOException {
    taskManagers.add(startService("taskexecutor.TaskManagerRunner"));
  }

  private Process startService(String name) throws IOException {
    return jvms.start("org.apache.flink.runtime." + name, List.of("--configDir", folder));
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }
}
