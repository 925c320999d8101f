package io.flinktsp.internal.window.hybrid;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Pointer;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.JobLoader;
import io.flinktsp.internal.numa.LinuxAffinity;
import io.flinktsp.internal.numa.LinuxPages;
import io.flinktsp.internal.numa.Pages;
import io.flinktsp.internal.numa.Warnings;
import io.flinktsp.internal.window.kpa.Block;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.PlainAllocator;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** This machine's pages under a made-up topology, with the library in a loader of its own. */
@EnabledOnOs(
    value = OS.LINUX,
    architectures = {"amd64", "aarch64"})
@Timeout(120)
class RealPagesTest {
  private static final Settings.Hbm DEFAULTS = new Settings.Hbm(null, null, 0.1, null);

  @Test
  void aStragglerAfterCloseReadsZerosAndThenNothingOfTheJobIsLeft(@TempDir Path root)
      throws Exception {
    AtomicInteger mappings = new AtomicInteger();
    JobLoader loader = new JobLoader(true);
    List<Long> seen = loader.call(Straggler.class, root, mappings);
    WeakReference<JobLoader> reference = new WeakReference<>(loader);
    loader.close();
    loader = null;

    assertThat(seen)
        .as("before close, after close, after a late write")
        .containsExactly(42L, 0L, 7L);
    assertThat(JobLoader.isCollected(reference)).isTrue();
    assertThat(mappings).hasValue(0);
  }

  @Test
  void withoutJnaAMachineWithHbmWarnsOnceAndUsesOrdinaryMemory(@TempDir Path root)
      throws Exception {
    try (JobLoader loader = new JobLoader(false);
        Warnings warnings = new Warnings()) {
      assertThat(loader.call(OnHbmMachine.class, root)).isEqualTo(1000);
      assertThat(warnings.lines()).singleElement().asString().contains("ordinary memory", "JNA");
    }
  }

  @Test
  void onlyAMachineWithHbmLoadsJna() throws Exception {
    try (JobLoader loader = new JobLoader(true)) {
      boolean isPlain = loader.call(OnThisMachine.class);

      assertThat(isPlain).isEqualTo(!loader.askedForJna());
    }
  }

  public record Straggler(Path root, AtomicInteger mappings) implements Callable<List<Long>> {
    @Override
    public List<Long> call() {
      FakeKernel kernel = new FakeKernel(root);
      HybridMemory memory =
          HybridMemory.open(
              kernel.sites,
              DEFAULTS,
              64 << 20,
              () -> new Unbound(new LinuxPages(), mappings),
              () -> kernel);
      Block block = memory.arrays().allocate(8 << 20, Impact.URGENT);
      Pointer last = new Pointer(block.address() + block.bytes() - Long.BYTES);
      last.setLong(0, 42);
      long before = last.getLong(0);

      memory.close();
      System.gc();
      System.runFinalization();
      try {
        long after = last.getLong(0);
        last.setLong(0, 7);
        return List.of(before, after, last.getLong(0));
      } finally {
        Reference.reachabilityFence(block);
      }
    }
  }

  public record OnHbmMachine(Path root) implements Callable<Long> {
    @Override
    public Long call() {
      try (HybridMemory memory =
          HybridMemory.open(
              new FakeKernel(root).sites, DEFAULTS, 1000, LinuxPages::new, LinuxAffinity::new)) {
        return memory.arrays().allocate(1000, Impact.URGENT).bytes();
      }
    }
  }

  public record OnThisMachine() implements Callable<Boolean> {
    @Override
    public Boolean call() {
      try (HybridMemory memory = HybridMemory.open(DEFAULTS, 1000)) {
        return memory.arrays() instanceof PlainAllocator;
      }
    }
  }

  /** Leaves out binding, since this machine lacks the nodes. */
  private record Unbound(Pages real, AtomicInteger mappings) implements Pages {
    @Override
    public int pageBytes() {
      return real.pageBytes();
    }

    @Override
    public long map(long bytes) throws IOException {
      mappings.incrementAndGet();
      return real.map(bytes);
    }

    @Override
    public void bind(long address, long bytes, int node) {}

    @Override
    public void populate(long address, long bytes) throws IOException {
      real.populate(address, bytes);
    }

    @Override
    public void discard(long address, long bytes) throws IOException {
      real.discard(address, bytes);
    }

    @Override
    public void unmap(long address, long bytes) throws IOException {
      real.unmap(address, bytes);
      mappings.decrementAndGet();
    }
  }
}
