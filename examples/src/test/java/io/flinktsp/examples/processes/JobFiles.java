package io.flinktsp.examples.processes;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What goes into a job on another process, and what comes out. */
public final class JobFiles {
  static final Path EXAMPLES_JAR = Path.of("target/flink-tsp-examples.jar");

  private JobFiles() {}

  /** Returns a copy of the examples' jar with the given classes, and those nested in them. */
  public static Path jarWith(Path folder, Class<?>... classes) throws Exception {
    Path jar = Files.copy(EXAMPLES_JAR, folder.resolve("job.jar"));
    try (FileSystem content = FileSystems.newFileSystem(jar)) {
      copyClasses(content.getPath("/"), classes);
    }
    return jar;
  }

  /** Copies classes, with those nested in them, to their places under a root. */
  public static void copyClasses(Path root, Class<?>... classes) throws Exception {
    for (Class<?> outer : classes) {
      for (Class<?> type : outer.getNestMembers()) {
        String name = type.getName().replace('.', '/') + ".class";
        Files.createDirectories(root.resolve(name).getParent());
        Files.copy(Path.of(type.getResource("/" + name).toURI()), root.resolve(name));
      }
    }
  }

  /** The file sink hides a file until it is committed. */
  public static List<Path> committedFiles(Path output) throws IOException {
    List<Path> committed = new ArrayList<>();
    if (Files.isDirectory(output)) {
      try (var files = Files.newDirectoryStream(output, "part-*")) {
        files.forEach(committed::add);
      }
    }
    return committed;
  }

  public static List<String> committedLines(Path output) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path file : committedFiles(output)) {
      lines.addAll(Files.readAllLines(file));
    }
    return lines;
  }
}
