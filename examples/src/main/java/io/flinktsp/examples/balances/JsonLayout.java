package io.flinktsp.examples.balances;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.InvalidRow;
import io.flinktsp.examples.ledger.input.Lines.Line;
import io.flinktsp.examples.ledger.input.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** JSON Lines, such as the ledger writes. */
record JsonLayout(Line firstRow, FieldNames names) implements Layout {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNumberLength(Integer.MAX_VALUE).build())
          .build();

  @Override
  public Cells read(Line line) throws IOException, InvalidRow {
    List<String> keys = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    List<JsonToken> kinds = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(Text.trim(line.text()))) {
      boolean isObject = parser.nextToken() == JsonToken.START_OBJECT;
      while (isObject && parser.nextToken() == JsonToken.FIELD_NAME) {
        keys.add(parser.currentName());
        kinds.add(parser.nextToken());
        // A number's text as written, which never passes through a double.
        texts.add(parser.hasToken(JsonToken.VALUE_NULL) ? "" : parser.getText());
        parser.skipChildren();
      }
      if (!isObject || parser.nextToken() != null) {
        throw new InvalidRow("not one JSON object");
      }
    } catch (JsonProcessingException e) {
      throw new InvalidRow("not valid JSON: " + e.getOriginalMessage());
    }
    Map<Field, Integer> fields = names.findIn(keys);
    if (!names.areAllIn(fields)) {
      throw new InvalidRow("it lacks one of " + names.advice());
    }
    for (Map.Entry<Field, Integer> field : fields.entrySet()) {
      JsonToken kind = kinds.get(field.getValue());
      if (kind.isStructStart() || kind.isBoolean()) {
        throw new InvalidRow(field.getKey() + " is neither a string nor a number");
      }
    }
    return Cells.of(
        texts, fields, kinds.get(requireNonNull(fields.get(Field.BALANCE))).isNumeric());
  }

  @Override
  public DecimalMark usualMark() {
    return DecimalMark.POINT;
  }
}
