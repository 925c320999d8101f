package io.flinktsp.examples.ledger.input;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Makes rows of JSON objects, and remembers which keys it has seen. */
final class JsonParsing {
  private static final int MAX_KEYS_KEPT = 100;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNumberLength(Integer.MAX_VALUE).build())
          .build();

  private final ColumnNames names;
  private final Set<Column> columnsSeen = EnumSet.noneOf(Column.class);
  private final Set<String> keysSeen = new LinkedHashSet<>();
  private boolean anyObjectComplete;

  JsonParsing(ColumnNames names) {
    this.names = names;
  }

  /** Fills in the row and returns it, valid or not. */
  Row parse(String text, Row row) throws IOException {
    try (JsonParser parser = JSON.createParser(Text.trim(text))) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return row.reject("not a JSON object");
      }
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        readMember(parser, row);
      }
      anyObjectComplete = true;
      return parser.nextToken() == null ? row : row.reject("more than one JSON value on the line");
    } catch (JsonEOFException e) {
      return row.reject("not valid JSON: the line ends too soon");
    } catch (JsonProcessingException e) {
      return row.reject("not valid JSON: " + e.getOriginalMessage());
    }
  }

  /** A row may leave out a key, but one that no row has is more likely called something else. */
  void checkColumns(String file) {
    List<Column> missing = names.missingFrom(columnsSeen);
    if (anyObjectComplete && !missing.isEmpty()) {
      throw names.missingError(file, missing, keysSeen);
    }
  }

  private void readMember(JsonParser parser, Row row) throws IOException {
    String key = parser.currentName();
    if (keysSeen.size() < MAX_KEYS_KEPT) {
      keysSeen.add(key);
    }
    JsonToken value = parser.nextToken();
    Column column = names.find(key);
    if (column != null) {
      columnsSeen.add(column);
      switch (value) {
        case VALUE_STRING -> row.set(column, parser.getText());
        // The text as written, which never passes through a double.
        case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> row.setNumber(column, parser.getText());
        case VALUE_NULL -> row.set(column, "");
        default -> row.reject(column + " is neither a string nor a number");
      }
    }
    parser.skipChildren();
  }
}
