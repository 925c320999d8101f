package io.flinktsp.examples.ledger.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecordReaderTest {
  private static final ReadOptions NOTHING_SAID =
      new ReadOptions(new ColumnNames(Column.OF_TRANSFERS, Map.of()), null, null, null);

  @Test
  void whatOnlyAWholeFileCouldSettleIsInvalid() throws IOException {
    assertThat(read(NOTHING_SAID, 0, "17", "1").problem())
        .isEqualTo("in, partition 0, offset 9: time '17' has no unit. See --time-unit");
    assertThat(read(NOTHING_SAID, 0, "2025-01-01", "1,234").problem()).contains("--decimal-mark");
    assertThat(read(NOTHING_SAID, 0, "2025-01-01", "1.234").amount()).isEqualByComparingTo("1.234");
  }

  @Test
  void theOptionsSettleIt() throws IOException {
    var options =
        new ReadOptions(
            new ColumnNames(Column.OF_TRANSFERS, Map.of()), DecimalMark.COMMA, EpochUnit.S, null);

    Entry entry = read(options, 0, "17", "1,234");

    assertThat(entry.timestamp()).isEqualTo(17_000);
    assertThat(entry.amount()).isEqualByComparingTo("1.234");
    assertThat(entry.id()).isEqualTo("in:0:9");
  }

  @Test
  void recordsRunByTimeAndThenByPartition() throws IOException {
    assertThat(
            List.of(
                read(NOTHING_SAID, 0, "2025-01-01T00:00:00Z", "1").orderKey(),
                read(NOTHING_SAID, 1, "2025-01-01T00:00:00Z", "1").orderKey(),
                read(NOTHING_SAID, 0, "2025-01-01T00:00:00.000000001Z", "1").orderKey()))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void aHugeRecordIsInvalid() throws IOException {
    assertThat(read(NOTHING_SAID, 0, "2025-01-01", "1".repeat(70_000)).problem())
        .endsWith("but may have 65536");
  }

  private static Entry read(ReadOptions options, int partition, String time, String amount)
      throws IOException {
    String json = "{\"time\":\"%s\",\"to\":\"ann\",\"amount\":\"%s\"}".formatted(time, amount);
    return new RecordReader("in", options).read(partition, 9, json.getBytes(UTF_8));
  }
}
