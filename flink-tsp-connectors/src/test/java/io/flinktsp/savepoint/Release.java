package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * One release of a user's class in the package {@code shop}, compiled into a class loader of its
 * own.
 */
final class Release implements AutoCloseable {
  static final String CLASS = "shop.Item";

  private final URLClassLoader loader;

  /** Compiles the resource {@code releases/NAME.txt}, which holds {@code shop.Item}. */
  Release(String name, Path folder) throws IOException {
    this(name, "Item", folder);
  }

  /** The same, for a resource that holds another class. */
  Release(String name, String simpleName, Path folder) throws IOException {
    Path classes = Files.createDirectories(folder.resolve(name));
    Path source = classes.resolve(simpleName + ".java");
    try (InputStream in = Release.class.getResourceAsStream("releases/" + name + ".txt")) {
      Files.copy(in, source);
    }
    String classPath = System.getProperty("java.class.path");
    int errors =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                null,
                "-proc:none",
                "-cp",
                classPath,
                "-d",
                classes.toString(),
                source.toString());
    assertThat(errors).isZero();
    loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader());
  }

  @SuppressWarnings("unchecked")
  Class<Evolving> itemClass() throws ClassNotFoundException {
    return (Class<Evolving>) loader.loadClass(CLASS);
  }

  Class<?> load(String className) throws ClassNotFoundException {
    return loader.loadClass(className);
  }

  /** Builds and submits a job as Flink's client would for a jar with this release in it. */
  Job submit(Cluster cluster, Configuration config, Offline.Steps steps) throws Exception {
    try (var unused = TemporaryClassLoaderContext.of(loader)) {
      StreamExecutionEnvironment env = new StreamExecutionEnvironment(config, loader);
      steps.addTo(env);
      JobGraph graph = env.getStreamGraph().getJobGraph(loader, null);
      graph.setClasspaths(List.of(loader.getURLs()));
      return cluster.submit(graph);
    }
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }
}
