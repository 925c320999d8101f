package io.flinktsp.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Workloads;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchemeTest {
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NO_LOCK")
  void givesTheSerialResultOnEveryWorkload(Scheme scheme) throws Exception {
    for (Workloads name : Workloads.values()) {
      var workload = name.create(name.defaults().partitions(2).abortRatio(0.1).build());
      try (var rig = new Rig<>(workload, Workload.Style.PROCEDURE, scheme, 2)) {
        for (int batch = 0; batch < 10; batch++) {
          rig.runBatch();
        }
        assertThat(rig.matchesSerial()).as("%s", name).isTrue();
      }
    }
  }
}
