package io.flinktsp.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;

/**
 * A MiniCluster on the loopback interface. As a static field under JUnit's {@code AutoClose}, it
 * serves all tests of a class.
 */
public final class Cluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  private final Path folder;
  private final MiniCluster flink;

  /** Starts a cluster. A job spreads over TaskManagers when it is wider than one's slots. */
  public Cluster(int taskManagers, int slotsEach) {
    this(taskManagers, slotsEach, new Configuration());
  }

  /** Starts a cluster with settings that a job cannot make. */
  public Cluster(int taskManagers, int slotsEach, Configuration settings) {
    try {
      folder = Files.createTempDirectory("flink-tsp-test");
      flink =
          start(
              taskManagers,
              slotsEach,
              new Configuration(settings).set(CoreOptions.TMP_DIRS, folder.toString()));
    } catch (Exception e) {
      throw new IllegalStateException("The MiniCluster did not start", e);
    }
  }

  /** Starts a bare MiniCluster on the loopback interface. */
  public static MiniCluster start(int taskManagers, int slotsEach, Configuration settings)
      throws Exception {
    Configuration configuration =
        new Configuration(settings)
            .set(JobManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.HOST, LOOPBACK)
            .set(RestOptions.BIND_ADDRESS, LOOPBACK)
            .set(RestOptions.BIND_PORT, "0");
    MiniCluster flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setCommonBindAddress(LOOPBACK)
                .setNumTaskManagers(taskManagers)
                .setNumSlotsPerTaskManager(slotsEach)
                .build());
    flink.start();
    return flink;
  }

  /** Returns an environment to build a job in and then {@link #submit}. */
  public StreamExecutionEnvironment environment(Setup setup) {
    return new StreamExecutionEnvironment(
        setup
            .configuration()
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder.toUri() + "checkpoints"));
  }

  public Job submit(StreamExecutionEnvironment env) throws Exception {
    return submit(env.getStreamGraph().getJobGraph());
  }

  public Job submit(JobGraph graph) throws Exception {
    flink.submitJob(graph).get();
    return new Job(flink, graph, folder.toUri() + "savepoints");
  }

  @Override
  public void close() throws Exception {
    flink.close();
    FileUtils.deleteDirectory(folder.toFile());
  }
}
