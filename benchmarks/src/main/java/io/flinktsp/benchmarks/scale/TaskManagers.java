package io.flinktsp.benchmarks.scale;

import io.flinktsp.benchmarks.jobs.Child;
import io.flinktsp.benchmarks.jobs.FreshJvm;
import io.flinktsp.benchmarks.trial.ChildJvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A JobManager in this JVM, and TaskManagers of one slot as processes, all on loopback. */
public final class TaskManagers implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String HEAP = "2g";

  private final Configuration configuration = new Configuration();
  private final List<Child> taskManagers = new ArrayList<>();

  /**
   * Starts the cluster.
   *
   * @param pinned whether each TaskManager is held to a core of its own
   * @param flags more arguments for their JVMs
   */
  TaskManagers(int count, boolean pinned, List<String> flags, Path folder) throws Exception {
    String rpcPort = freePort();
    configure(configuration, rpcPort);
    configuration.setString("rest.port", freePort());
    new StandaloneSessionClusterEntrypoint(configuration).startCluster();
    for (int index = 0; index < count; index++) {
      // Compiler threads that ended would take their times with them.
      List<String> own = new ArrayList<>(List.of("-XX:-UseDynamicNumberOfCompilerThreads"));
      for (String flag : flags) {
        own.add(flag.replace("{index}", Integer.toString(index)));
      }
      List<String> command =
          new ArrayList<>(pinned ? List.of("taskset", "-c", Integer.toString(index)) : List.of());
      command.addAll(new FreshJvm(HEAP, own, folder).command(TaskManagers.class));
      command.add(rpcPort);
      taskManagers.add(new Child(new ProcessBuilder(command).inheritIO()));
    }
  }

  /** Runs a TaskManager, given the JobManager's port. */
  public static void main(String[] args) throws Exception {
    ChildJvm.endWithParent();
    Configuration own = new Configuration();
    configure(own, args[0]);
    own.setString("metrics.reporter.hops.factory.class", HopsReporter.class.getName());
    own.setString("taskmanager.memory.network.min", "128 mb");
    own.setString("taskmanager.memory.network.max", "128 mb");
    TaskManagerRunner.runTaskManager(
        TaskExecutorResourceUtils.adjustForLocalExecution(own),
        PluginUtils.createPluginManagerFromRootFolder(own));
  }

  /** Returns the settings that a job needs to be submitted here. */
  Configuration client() {
    Configuration client = new Configuration(configuration);
    client.setString("execution.target", "remote");
    return client;
  }

  /** Returns the processor time that each TaskManager has had so far. */
  List<CpuTime> times() throws IOException {
    List<CpuTime> times = new ArrayList<>();
    for (Child each : taskManagers) {
      times.add(CpuTime.of(each.pid()));
    }
    return times;
  }

  /** The JobManager ends with this JVM. */
  @Override
  public void close() {
    taskManagers.forEach(each -> each.terminate(Duration.ofSeconds(5)));
    taskManagers.clear();
  }

  private static void configure(Configuration configuration, String rpcPort) {
    Stream.of(
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "rest.address",
            "rest.bind-address",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(key -> configuration.setString(key, LOOPBACK));
    configuration.setString("jobmanager.rpc.port", rpcPort);
    // Many JVMs that start and compile on few cores answer slowly.
    configuration.setString("pekko.ask.timeout", "2 min");
    configuration.setString("heartbeat.timeout", "300000");
  }

  private static String freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return Integer.toString(socket.getLocalPort());
    }
  }
}
