package io.flinktsp.internal.sql.run;

import io.flinktsp.api.TextSelector;
import io.flinktsp.internal.sql.row.SqlRow;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Makes the id or the payload of an event. Only hashes of payloads are stored, so this is a stored
 * format. A NULL adds nothing and the parts go by name, so a retry still matches its first attempt
 * after a parameter has been added, moved or widened.
 *
 * @param parts by their names
 */
public record EventText(SortedMap<String, Value> parts) implements TextSelector<SqlRow> {
  /** Returns the text of one value, or null for NULL. */
  public static TextSelector<SqlRow> ofId(Value id) {
    return event -> {
      Object value = id.of(new Frame(event, 0, 0));
      return value == null ? null : textOf(value);
    };
  }

  @Override
  public String getText(SqlRow event) {
    Frame frame = new Frame(event, 0, 0);
    StringBuilder all = new StringBuilder();
    parts.forEach(
        (name, part) -> {
          Object value = part.of(frame);
          if (value != null) {
            all.append(framed(name)).append(framed(textOf(value)));
          }
        });
    return all.toString();
  }

  private static String textOf(Object value) {
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros().toPlainString();
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Object[] elements) {
      return Arrays.stream(elements).map(EventText::member).collect(Collectors.joining());
    } else if (value instanceof Row row) {
      return textOf(IntStream.range(0, row.getArity()).mapToObj(row::getField).toArray());
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> member(entry.getKey()) + member(entry.getValue()))
          .sorted()
          .collect(Collectors.joining());
    }
    return value.toString();
  }

  private static String member(@Nullable Object value) {
    return value == null ? "-" : framed(textOf(value));
  }

  private static String framed(String text) {
    return text.length() + ":" + text;
  }
}
