package io.flinktsp.internal.coprocessor;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions.Pinning;
import io.flinktsp.api.TspOptions.Sharing;
import io.flinktsp.internal.numa.JobLoader;
import io.flinktsp.internal.numa.Machine;
import io.flinktsp.internal.numa.Warnings;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Real pinning on this machine, with the library in a class loader of its own. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class PinningTest {
  @Test
  void theKernelKeepsEachHelperOnOneCpuAndNothingOfTheJobIsLeft() throws Exception {
    String before = Helpers.allowedCpus();
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    WeakReference<JobLoader> reference;
    {
      JobLoader loader = new JobLoader(true);
      List<String> cpus = loader.call(ToCores.class);
      assertThat(cpus.get(0)).isEqualTo(before);
      assertThat(cpus.subList(1, 3)).allMatch(list -> list.matches("\\d+"));
      reference = new WeakReference<>(loader);
      loader.close();
      loader = null;
    }

    assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(threads);
    assertThat(JobLoader.isCollected(reference)).isTrue();
  }

  @Test
  void withoutJnaThereIsOneWarningAndTheWorkIsDone() throws Exception {
    try (JobLoader loader = new JobLoader(false);
        Warnings warnings = new Warnings()) {
      assertThat(loader.call(ToCores.class)).hasSize(3).containsOnly(Helpers.allowedCpus());
      assertThat(warnings.lines()).singleElement().asString().contains("unpinned", "JNA");
    }
  }

  @Test
  void byDefaultOnlyAMachineOfSeveralNodesLoadsJna() throws Exception {
    try (JobLoader loader = new JobLoader(true)) {
      loader.call(ByDefault.class);

      assertThat(loader.askedForJna()).isEqualTo(Machine.local().cpuNodes().size() > 1);
    }
  }

  public static final class ToCores implements Callable<List<String>> {
    @Override
    public List<String> call() throws Exception {
      NumaPolicy numa = new NumaPolicy(Sharing.SHARED_NOTHING, Pinning.CORE);
      return cpusOfWorkers(Coprocessor.acquire("job", 2, numa, getClass().getClassLoader()));
    }
  }

  public static final class ByDefault implements Callable<List<String>> {
    @Override
    public List<String> call() throws Exception {
      return cpusOfWorkers(Coprocessor.acquire("job", 2, getClass().getClassLoader()));
    }
  }

  private static List<String> cpusOfWorkers(Coprocessor coprocessor) throws Exception {
    try (coprocessor) {
      coprocessor.placement(3);
      return Helpers.ask(coprocessor, 3, Helpers::allowedCpus);
    }
  }
}
