package io.flinktsp.examples.processes;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A JobManager and two TaskManagers, as processes on the loopback interface. */
public final class ProcessCluster implements AutoCloseable {
  /** Turns a hang into a failure. No test comes near it. */
  private static final long PATIENCE_SECONDS = 180;

  private static final Pattern SUBMITTED = Pattern.compile("submitted with JobID (\\p{XDigit}+)");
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
      """;

  private final Jvms jvms;
  private final Path folder;
  private final int restPort;
  private final Deque<Process> taskManagers = new ArrayDeque<>();
  private Process jobManager;

  /** Runs on the dependencies that the build has listed as provided, with one slot each. */
  ProcessCluster(Path folder) throws IOException {
    this(
        folder,
        List.of("-cp", Files.readString(Path.of("target/flink.classpath")).strip()),
        ClassArchives.NONE,
        "restart-strategy.fixed-delay.attempts: 10\nrestart-strategy.fixed-delay.delay: 2s\n");
  }

  /** Starts the processes, and does not wait for them. The settings are lines of YAML. */
  public ProcessCluster(
      Path folder, List<String> jvmOptions, ClassArchives archives, String settings)
      throws IOException {
    this.folder = folder;
    restPort = Loopback.freePort();
    Files.writeString(
        folder.resolve("config.yaml"),
        CONFIGURATION.formatted(Loopback.ADDRESS, Loopback.freePort(), restPort, folder)
            + settings);
    jvms = new Jvms(folder, jvmOptions, archives);
    startJobManager();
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
    Process client = jvms.start("org.apache.flink.client.cli.CliFrontend", command);
    await("the client to end", () -> !client.isAlive());
    Matcher found = SUBMITTED.matcher(jvms.outputOf(client));
    if (client.exitValue() != 0 || !found.find()) {
      throw new AssertionError("flink " + command + " failed: " + jvms.outputOf(client));
    }
    return found.group(1);
  }

  /** Does what {@code flink stop} does, and returns the savepoint's path. */
  public String stop(String job, Path savepoints) throws Exception {
    JsonNode accepted =
        post("jobs/" + job + "/stop", Map.of("targetDirectory", savepoints.toUri().toString()));
    String request = "jobs/" + job + "/savepoints/" + accepted.path("request-id").asText();
    await(job, "a savepoint", () -> get(request).at("/status/id").asText().equals("COMPLETED"));
    JsonNode result = get(request).path("operation");
    if (!result.has("location")) {
      throw new AssertionError("The job did not stop: " + result);
    }
    return result.path("location").asText();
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

  /**
   * Kills the JobManager with SIGKILL, and starts another on its ports. There is no high
   * availability, so that one knows no job, and the TaskManagers must find it by themselves.
   */
  public void killAndReplaceJobManager() throws Exception {
    jobManager.destroyForcibly().waitFor();
    startJobManager();
  }

  /** Waits until the JobManager has given up one of the TaskManagers. */
  public void awaitLossOfTaskManager() throws Exception {
    await("a TaskManager to be given up", () -> get("overview").path("taskmanagers").asInt() == 1);
  }

  /** Lets all processes exit in order, which {@link #close} does not. */
  public void shutDown() throws InterruptedException {
    jvms.terminate();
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

  /** Returns the id of the last of the job's latest checkpoints that ran out of time, or else 0. */
  public long lastExpiredCheckpoint(String job) throws IOException {
    long last = 0;
    for (JsonNode checkpoint : get("jobs/" + job + "/checkpoints").path("history")) {
      if (checkpoint.path("failure_message").asText().contains("expired")) {
        last = Math.max(last, checkpoint.path("id").asLong());
      }
    }
    return last;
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
    try (var answer = connect(path).getInputStream()) {
      return JSON.readTree(answer);
    } catch (IOException starting) {
      return JSON.missingNode();
    }
  }

  private JsonNode post(String path, Map<String, ?> body) throws IOException {
    HttpURLConnection connection = connect(path);
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setDoOutput(true);
    JSON.writeValue(connection.getOutputStream(), body);
    return JSON.readTree(connection.getInputStream());
  }

  private HttpURLConnection connect(String path) throws IOException {
    URI uri = URI.create("http://%s:%d/%s".formatted(Loopback.ADDRESS, restPort, path));
    var connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout((int) SECONDS.toMillis(PATIENCE_SECONDS));
    return connection;
  }

  private void startJobManager() throws IOException {
    jobManager = startService("entrypoint.StandaloneSessionClusterEntrypoint");
  }

  private void startTaskManager() throws IOException {
    taskManagers.add(startService("taskexecutor.TaskManagerRunner"));
  }

  private Process startService(String name) throws IOException {
    return jvms.start("org.apache.flink.runtime." + name, List.of("--configDir", folder));
  }
}
