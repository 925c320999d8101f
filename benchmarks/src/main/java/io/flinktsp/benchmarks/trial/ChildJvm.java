package io.flinktsp.benchmarks.trial;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.util.InstantiationUtil;

/** What the JVMs that a command starts have in common. */
public final class ChildJvm {
  private static final String LOOPBACK = "127.0.0.1";

  private ChildJvm() {}

  /** Writes what a measurement returns to a file, and exits; with 1 if it throws. */
  public static void exitWith(Path output, Callable<?> measurement) {
    endWithParent();
    try {
      Files.write(output, InstantiationUtil.serializeObject(measurement.call()));
      System.exit(0);
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  /** Returns a cluster on loopback that is yet to be started. */
  public static MiniCluster cluster(Configuration config, int taskManagers, int slotsEach) {
    Configuration local = new Configuration(config);
    local.setString("rest.bind-address", LOOPBACK);
    return new MiniCluster(
        new MiniClusterConfiguration.Builder()
            .setConfiguration(local)
            .setCommonBindAddress(LOOPBACK)
            .withRandomPorts()
            .setNumTaskManagers(taskManagers)
            .setNumSlotsPerTaskManager(slotsEach)
            .build());
  }

  /** A JVM that outlived its command would spoil whatever is measured next. */
  public static void endWithParent() {
    var unused =
        ProcessHandle.current()
            .parent()
            .map(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
  }
}
