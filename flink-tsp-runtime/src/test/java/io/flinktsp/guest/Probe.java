package io.flinktsp.guest;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.LinuxAffinity;
import java.io.IOException;
import java.util.BitSet;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** Runs in the guest and prints what it sees. {@link NumaGuestITCase} judges it. */
public final class Probe {
  private Probe() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("whole")) {
      ThreadProbe.whileTheCallerIsFree();
      ThreadProbe.whileTheCallerIsHeld();
      PageProbe.onTheWholeMachine();
    } else {
      ThreadProbe.confined();
      PageProbe.confined();
    }
  }

  static void report(String name, Object value) {
    System.out.println("seen " + name + " = " + value);
  }

  static Settings settings(Map<String, String> options) {
    return Settings.of(new Configuration(), Configuration.fromMap(options));
  }

  /** Stands in for the system's scheduler, which may move a task's thread at any time. */
  static void moveTo(int cpu) throws IOException {
    new LinuxAffinity().pin(BitSet.valueOf(new long[] {1L << cpu}));
  }
}
