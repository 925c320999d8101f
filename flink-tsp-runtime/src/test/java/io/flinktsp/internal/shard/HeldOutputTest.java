package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeldOutputTest {
  @Test
  void itHoldsMoreRecordsThanThereWereTransactionsInTheirOrder() {
    HeldOutput held = new HeldOutput(1);
    List<String> sent = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      held.emit(i % 2 - 1, "record " + i, i);
      sent.add((i % 2 - 1) + " record " + i + " " + i);
    }

    List<String> replayed = new ArrayList<>();
    held.replayTo(
        (input, record, timestamp) -> replayed.add(input + " " + record + " " + timestamp));
    assertThat(replayed).isEqualTo(sent);
  }
}
