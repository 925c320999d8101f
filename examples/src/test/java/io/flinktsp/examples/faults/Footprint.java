package io.flinktsp.examples.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a JVM holds after a full collection. The heap's pages are all touched from the start, so
 * whatever its resident memory gains is native.
 */
record Footprint(long threads, long heapMib, long metaspaceMib, long residentMib) {
  /** Less than one thread, one copy of the job's classes or one RocksDB cache for each job. */
  private static final Footprint MOST_GROWTH = new Footprint(15, 16, 12, 48);

  static Footprint of(Process jvm) throws IOException, InterruptedException {
    // The first collection only lets cleaners free what the second then collects.
    for (int collection = 0; collection < 3; collection++) {
      output("jcmd", jvm.pid(), "GC.run");
      Thread.sleep(1_000);
    }
    // The C library keeps freed pages, which would pass for a leak.
    output("jcmd", jvm.pid(), "System.trim_native_heap");
    List<List<String>> table =
        output("jstat", "-gc", jvm.pid())
            .lines()
            .map(line -> List.of(line.strip().split(" +")))
            .toList();
    List<String> status = Files.readAllLines(Path.of("/proc/" + jvm.pid() + "/status"));
    return new Footprint(
        field(status, "Threads:"),
        column(table, "OU") / 1024,
        column(table, "MU") / 1024,
        field(status, "RssAnon:") / 1024);
  }

  boolean isFlatSince(Footprint earlier) {
    return threads - earlier.threads <= MOST_GROWTH.threads
        && heapMib - earlier.heapMib <= MOST_GROWTH.heapMib
        && metaspaceMib - earlier.metaspaceMib <= MOST_GROWTH.metaspaceMib
        && residentMib - earlier.residentMib <= MOST_GROWTH.residentMib;
  }

  private static long column(List<List<String>> table, String name) {
    return (long)
        Double.parseDouble(table.get(1).get(table.get(0).indexOf(name)).replace(',', '.'));
  }

  private static long field(List<String> status, String name) {
    return Long.parseLong(
        status.stream()
            .filter(line -> line.startsWith(name))
            .findFirst()
            .orElseThrow()
            .replaceAll("\\D", ""));
  }

  private static String output(String tool, Object... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", tool).toString()));
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command + " failed: " + output);
    }
    return output;
  }
}
