package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StoredRowTest {
  @Test
  void aChangeToOnePartKeepsTheOthers() {
    StoredRow<String, Long> row = StoredRow.of("a", 1L).withDeadline(500);

    assertThat(row.withKey(7)).isEqualTo(new StoredRow<>(7, 1L, 500L));
    assertThat(row.withValue("one")).isEqualTo(new StoredRow<>("a", "one", 500L));
    assertThat(row.withDeadline(600)).isEqualTo(new StoredRow<>("a", 1L, 600L));
  }
}
