package io.flinktsp.benchmarks.scale;

import io.flinktsp.benchmarks.jobs.Child;
import io.flinktsp.benchmarks.jobs.FreshJvm;
import io.flinktsp.benchmarks.trial.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps every core from halting, as Linux's {@code idle=poll} does. Shards that wait for each other
 * measure slower on a virtual machine whose cores halt, probably because they lose their caches.
 */
public final class IdlePolling {
  private IdlePolling() {}

  /** Starts a process that spins only while a core has nothing else to run. */
  static Child start() throws IOException {
    List<String> command = new ArrayList<>(List.of("chrt", "--idle", "0"));
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    command.addAll(new FreshJvm("32m", List.of(), folder).command(IdlePolling.class));
    return new Child(new ProcessBuilder(command).inheritIO());
  }

  public static void main(String[] args) {
    ChildJvm.endWithParent();
    for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
      new Thread(IdlePolling::spin).start();
    }
  }

  private static void spin() {
    while (!Thread.interrupted()) {
      Thread.onSpinWait();
    }
  }
}
