package io.flinktsp.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

public class TableTest {
  private final Table<String, Long> plain = Table.of("accounts", String.class, Long.class);

  /** Not Serializable. */
  public record Limit(long amount) {}

  @Test
  void addingToATableLeavesTheOriginal() {
    Table<String, Long> strict = plain.withDefault(1L).withInvariant(v -> v > 0, "empty");

    assertThat(strict.defaultValue()).contains(1L);
    assertThat(strict.violation(0L)).contains("empty");
    assertThat(plain.defaultValue()).isEmpty();
    assertThat(plain.violation(0L)).isEmpty();
  }

  @Test
  void theFirstBrokenInvariantGivesTheReason() {
    Table<String, Long> table =
        plain.withInvariant(v -> v >= 0, "negative").withInvariant(v -> v % 2 == 0, "odd");

    assertThat(table.violation(-1L)).contains("negative");
    assertThat(table.violation(1L)).contains("odd");
    assertThat(table.violation(2L)).isEmpty();
  }

  @Test
  void theDefaultMustKeepTheInvariantsWhicheverComesFirst() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> plain.withDefault(0L).withInvariant(v -> v > 0, "empty"))
        .withMessageContainingAll("accounts", "empty");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> plain.withInvariant(v -> v > 0, "empty").withDefault(0L))
        .withMessageContainingAll("accounts", "empty");
    assertThatNullPointerException()
        .isThrownBy(() -> plain.withDefault(null))
        .withMessageContaining("accounts");
  }

  @Test
  void nobodyCanChangeTheDefault() {
    List<Long> given = new ArrayList<>(List.of(1L));
    Table<Long, List<Long>> table =
        Table.of("lists", Types.LONG, Types.LIST(Types.LONG)).withDefault(given);
    given.add(2L);
    table.defaultValue().orElseThrow().add(3L);

    assertThat(table.defaultValue()).contains(List.of(1L));
  }

  @Test
  void aDefaultNeedNotBeJavaSerializable() throws Exception {
    Table<Long, Limit> table = Table.of("t", Long.class, Limit.class).withDefault(new Limit(5));

    assertThat(InstantiationUtil.clone(table).defaultValue()).contains(new Limit(5));
  }

  @Test
  void namesMustBeShortAndNotBlank() {
    for (String name : List.of("", " ", "x".repeat(201))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Table.of(name, Long.class, Long.class))
          .withMessageContainingAll("table", "1 to 200");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> TransactionFunction.named(name, Long.class))
          .withMessageContainingAll("function", "1 to 200");
    }
  }
}
