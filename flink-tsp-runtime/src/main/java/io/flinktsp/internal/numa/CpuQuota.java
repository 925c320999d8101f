package io.flinktsp.internal.numa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The CPU time that the process's control groups allow it, in version 1 or 2 of them. */
final class CpuQuota {
  private CpuQuota() {}

  /** Returns the tightest quota of the process's group and those above it, rounded up to cores. */
  static OptionalInt cores(SystemFiles files) {
    List<String> groups = files.lines("/proc/self/cgroup");
    return files.lines("/proc/self/mountinfo").stream()
        .flatMap(line -> Mount.parse(line).stream())
        .flatMap(
            mount ->
                mount.foldersOf(groups).stream()
                    .flatMap(folder -> quotaIn(files, folder, mount.unified).stream()))
        .mapToInt(Integer::intValue)
        .min();
  }

  private static Optional<Integer> quotaIn(SystemFiles files, String folder, boolean unified) {
    if (!unified) {
      return cores(
          files.number(folder + "/cpu.cfs_quota_us").orElse(-1L),
          files.number(folder + "/cpu.cfs_period_us").orElse(-1L));
    }
    // "max 100000", which means no quota, fails to parse and so gives none.
    return files
        .read(
            folder + "/cpu.max",
            text -> Arrays.stream(text.split(" +", -1)).mapToLong(Long::parseLong).toArray())
        .filter(numbers -> numbers.length == 2)
        .flatMap(numbers -> cores(numbers[0], numbers[1]));
  }

  private static Optional<Integer> cores(long quotaMicros, long periodMicros) {
    return quotaMicros > 0 && periodMicros > 0
        ? Optional.of((int) Math.ceil((double) quotaMicros / periodMicros))
        : Optional.empty();
  }

  /** A hierarchy that may limit CPU time. A container mounts only the part below {@code root}. */
  private record Mount(String root, String point, boolean unified) {
    static Optional<Mount> parse(String line) {
      List<String> fields = List.of(line.split(" ", -1));
      int dash = fields.indexOf("-");
      if (dash < 6 || fields.size() < dash + 4) {
        return Optional.empty();
      }
      String type = fields.get(dash + 1);
      boolean unified = type.equals("cgroup2");
      return unified || (type.equals("cgroup") && namesCpu(fields.get(dash + 3)))
          ? Optional.of(new Mount(unescape(fields.get(3)), unescape(fields.get(4)), unified))
          : Optional.empty();
    }

    /** Returns the folders from the mount point down to the process's group. */
    List<String> foldersOf(List<String> groups) {
      List<String> folders = new ArrayList<>(List.of(point));
      String prefix = root.equals("/") ? root : root + "/";
      for (String line : groups) {
        String[] fields = line.split(":", 3);
        if (fields.length == 3
            && (unified ? fields[1].isEmpty() : namesCpu(fields[1]))
            && fields[2].startsWith(prefix)
            && !fields[2].startsWith("/..")) {
          String folder = point;
          for (String name : fields[2].substring(prefix.length()).split("/", -1)) {
            folder += "/" + name;
            folders.add(folder);
          }
        }
      }
      return folders;
    }

    private static boolean namesCpu(String controllers) {
      return List.of(controllers.split(",", -1)).contains("cpu");
    }

    private static String unescape(String path) {
      return path.replace("\\040", " ").replace("\\134", "\\");
    }
  }
}
