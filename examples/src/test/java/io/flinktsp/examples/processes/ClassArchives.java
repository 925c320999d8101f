package io.flinktsp.examples.processes;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Gives each JVM the options with which it shares class data, and so starts sooner. */
public interface ClassArchives {
  ClassArchives NONE = mainClass -> List.of();

  List<String> optionsFor(String mainClass);

  /**
   * Keeps an archive for each main class in a folder. The first JVM of that class writes it as it
   * exits, unless it is killed, and those that start afterwards read it.
   */
  static ClassArchives in(Path folder) {
    Set<String> started = new HashSet<>();
    return mainClass -> {
      Path archive = folder.resolve(mainClass + ".jsa");
      if (started.add(mainClass)) {
        return List.of("-XX:ArchiveClassesAtExit=" + archive, "-Xlog:cds=error");
      }
      return Files.exists(archive) ? List.of("-XX:SharedArchiveFile=" + archive) : List.of();
    };
  }
}
