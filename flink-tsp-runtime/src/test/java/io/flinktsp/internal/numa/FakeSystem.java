package io.flinktsp.internal.numa;

import io.flinktsp.Prerequisites;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the files by which Linux describes a machine. */
public final class FakeSystem {
  private static final String NODES = "/sys/devices/system/node/";
  private final Path root;

  public FakeSystem(Path root) {
    this.root = root;
  }

  /** Adds a capture of a guest, whose lines are {@code path:content}. */
  public FakeSystem capture(String name) throws IOException {
    Map<String, String> files = new HashMap<>();
    for (String line : Files.readAllLines(Prerequisites.shared("numa-sysfs/" + name))) {
      String[] parts = line.split(":", 2);
      if (line.startsWith("/") && parts.length == 2) {
        files.merge(parts[0], parts[1], (first, second) -> first + "\n" + second);
      }
    }
    files.forEach(this::file);
    return this;
  }

  /** Adds nodes from 0 on, each given by its list of CPUs. */
  public FakeSystem nodes(String... cpuLists) {
    file(NODES + "online", "0-" + (cpuLists.length - 1));
    for (int node = 0; node < cpuLists.length; node++) {
      node(node, "cpulist", cpuLists[node]);
    }
    return file(
        "/sys/devices/system/cpu/online",
        Arrays.stream(cpuLists).filter(list -> !list.isEmpty()).collect(Collectors.joining(",")));
  }

  public FakeSystem node(int node, String name, String content) {
    return file(NumaNode.fileOf(node, name), content);
  }

  public FakeSystem cpu(int cpu, String name, String content) {
    return file("/sys/devices/system/cpu/cpu" + cpu + "/topology/" + name, content);
  }

  public FakeSystem cpuset(String cpus, String memory) {
    return file(
        "/proc/self/status",
        "Name:\tjava\nCpus_allowed:\tff\nCpus_allowed_list:\t%s\nMems_allowed_list:\t%s"
            .formatted(cpus, memory));
  }

  public FakeSystem file(String path, String content) {
    try {
      Path file = root.resolve(path.substring(1));
      Files.createDirectories(file.getParent());
      Files.writeString(file, content + "\n");
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public FakeSystem without(String path) throws IOException {
    Files.delete(root.resolve(path.substring(1)));
    return this;
  }

  public Machine machine() {
    return new Machine(new SystemFiles(root));
  }
}
