package io.flinktsp.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.Prerequisites;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Asks the kernel of an emulated machine where threads and pages are. Nodes 0 and 1 are sockets
 * with CPUs 0-1 and 2-3, nodes 2 and 3 their HBM of 256 MiB each, and node 4 is slow.
 */
@Tag("long")
class NumaGuestITCase {
  private static final String SCRIPT =
      """
      set -e
      probe() {
        '%s/bin/java' -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \\
          -Djava.io.tmpdir=/run -Djna.tmpdir=/run -cp '%s' %s "$1"
      }
      probe whole
      groups=/sys/fs/cgroup
      echo '+cpu +cpuset' >$groups/cgroup.subtree_control
      mkdir -p $groups/pod/job
      echo 1-3 >$groups/pod/cpuset.cpus
      echo 0-1,3-4 >$groups/pod/cpuset.mems
      echo '150000 100000' >$groups/pod/cpu.max
      echo $$ >$groups/pod/job/cgroup.procs
      probe confined
      """;

  private static final Map<String, String> SEEN = new HashMap<>();

  @BeforeAll
  static void boot(@TempDir Path folder) throws Exception {
    Path guest = Prerequisites.shared("numa-guest");
    // The script would install QEMU, which a test may do to a CI machine only.
    Prerequisites.require(
        Prerequisites.isCi() || Files.isExecutable(Path.of("/usr/bin/qemu-system-x86_64")), "QEMU");
    Path script = folder.resolve("probe.sh");
    Files.writeString(
        script,
        SCRIPT.formatted(System.getProperty("java.home"), classPath(), Probe.class.getName()));
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(guest.toString(), script.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    int status = process.waitFor();

    String output = Files.readString(log);
    assertThat(status).as(output).isZero();
    assertThat(output).doesNotContain("WARN");
    Pattern.compile("seen (.+?) = (.*)")
        .matcher(output)
        .results()
        .forEach(line -> SEEN.put(line.group(1), line.group(2)));
  }

  @Test
  void helpersFillOneSocketAndThenTheOtherAndTheCallerIsNotPinned() {
    assertThat(SEEN.get("CPUs by worker")).isIn("[0-3, 0-1, 2-3, 2-3]", "[0-3, 2-3, 0-1, 0-1]");
    assertThat(SEEN).containsEntry("CPUs by worker, unpinned", "[0-3, 0-3, 0-3, 0-3]");
    assertThat(SEEN).containsEntry("CPUs of helpers, by core", "[1, 2, 3]");
  }

  @Test
  void aJobRunsItsGraphOnPinnedHelpers() {
    assertThat(SEEN).containsEntry("CPUs in a job", "[0-1, 0-3, 2-3]");
    assertThat(SEEN).containsEntry("total in a job", String.valueOf(ThreadProbe.DEPOSITS));
  }

  /**
   * Each worker has a unit, and one worker takes all that it may. The workers' sockets are 0 0 1 1.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SHARED_EVERYTHING | [[0, 1, 2, 3], [1, 0, 2, 3], [2, 3, 0, 1], [3, 2, 0, 1]]",
        "SHARED_PER_SOCKET | [[0, 1], [1, 0], [2, 3], [3, 2]]",
        "SHARED_NOTHING    | [[0], [1], [2], [3]]"
      })
  void aWorkerStealsOnItsOwnSocketFirst(String sharing, String takenByWorker) {
    assertThat(SEEN).containsEntry("CPUs by worker, " + sharing, "[0, 0-1, 2-3, 2-3]");
    assertThat(SEEN).containsEntry("taken, " + sharing, takenByWorker);
  }

  @Test
  void whenTheCallerMovesToTheOtherSocketItStealsThereAndRowsStay() {
    assertThat(SEEN)
        .containsEntry(
            "taken after the move", "[[0, 2, 3, 1], [1, 2, 3, 0], [2, 3, 0, 1], [3, 0, 2, 1]]");
    assertThat(SEEN.get("sockets of rows"))
        .contains("0", "1")
        .isEqualTo(SEEN.get("sockets of rows after the move"));
  }

  @Test
  void aCpusetAndTheQuotaOfAParentGroupAreKept() {
    assertThat(SEEN).containsEntry("confined workers", "2");
    assertThat(SEEN).containsEntry("confined CPUs of helpers", "[2-3, 2-3]");
    assertThat(SEEN).containsEntry("confined array from CPU 1", "[0]");
    assertThat(SEEN).containsEntry("confined array from CPU 2", "[3]");
  }

  @Test
  void arraysAreOnTheLocalHbmAndRecordsOnTheLocalDram() {
    assertThat(SEEN)
        .containsEntry("array from CPU 0", "[2]")
        .containsEntry("records from CPU 0", "[0]")
        .containsEntry("array from CPU 3", "[3]")
        .containsEntry("records from CPU 3", "[1]")
        .containsEntry("sorted on", "[3]");
  }

  /**
   * Full means down to the allocator's margin of 24 MiB. How much fits differs from boot to boot:
   * the kernel loads itself at a random address, and takes 44 MiB of whichever node that is on.
   */
  @Test
  void fullHbmSpillsToDramAndNeverToTheSlowNode() {
    assertThat(SEEN).containsEntry("nodes when full", "[0, 2]");
    assertThat(number("MiB left on HBM")).isLessThan(40);
    assertThat(number("MiB on HBM")).isEqualTo(number("MiB on HBM by the gauge"));
    assertThat(number("MiB on DRAM"))
        .isEqualTo(PageProbe.OVERFILL_MEBIBYTES - number("MiB on HBM"));
    assertThat(number("MiB spilled by the gauge")).isEqualTo(number("MiB on DRAM"));
  }

  @Test
  void closeGivesAllPagesBackThoughBlocksAreOut() {
    assertThat(SEEN).containsEntry("nodes after close", "[]");
  }

  private static long number(String name) {
    return Long.parseLong(SEEN.get(name));
  }

  /** Opening a jar is slow in the guest, so those that no small JVM needs stay out. */
  private static String classPath() {
    Pattern needed =
        Pattern.compile(
            "flink-tsp-|classes$|jna-|slf4j-|flink-(core|annotations|shaded)|kryo|objenesis|minlog|commons-lang3");
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> needed.matcher(new File(entry).getName()).find())
        .collect(Collectors.joining(File.pathSeparator));
  }
}
