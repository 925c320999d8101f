package io.flinktsp.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HeapSizesTest {
  public record Point(long x, UUID id, LocalDate day) {}

  @SuppressWarnings("ArrayRecordComponent")
  public record Document(String title, byte[] body, Point[] marks, Object anything) {}

  private static final int LARGE = 100_000;

  static Stream<Arguments> largeValues() {
    TypeInformation<Document> documents = TypeInformation.of(Document.class);
    String text = "x".repeat(LARGE);
    return Stream.of(
        Arguments.of(documents, new Document(text, null, null, null)),
        Arguments.of(documents, new Document(null, new byte[LARGE], null, null)),
        Arguments.of(
            documents,
            new Document(
                null,
                null,
                Collections.nCopies(LARGE / 100, new Point(0, null, null)).toArray(Point[]::new),
                null)),
        Arguments.of(documents, new Document(null, null, null, text)),
        Arguments.of(Types.MAP(Types.INT, Types.LIST(Types.STRING)), Map.of(1, List.of("", text))),
        Arguments.of(Types.ROW(Types.STRING), Row.of(text)));
  }

  @ParameterizedTest(name = "case {index}")
  @MethodSource("largeValues")
  void aLargePartCountsWhereverItIs(TypeInformation<?> type, Object value) {
    assertThat(sizesOf(type).applyAsLong(value)).isBetween((long) LARGE, 3L * LARGE);
  }

  @Test
  void aRecordOfSmallPartsNeedsNoLook() {
    assertThat(sizesOf(TypeInformation.of(Point.class)).isFixed()).isTrue();
    assertThat(sizesOf(Types.LIST(Types.LONG)).isFixed()).isFalse();
  }

  private static HeapSizes sizesOf(TypeInformation<?> type) {
    return HeapSizes.of(type, new ExecutionConfig().getSerializerConfig());
  }
}
