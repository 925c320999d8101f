package io.flinktsp.examples.ledger.input;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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

  // Most lines have the keys of the one before.
  private List<String> lastKeys = List.of();
  private ColumnNames.Places lastPlaces = new ColumnNames.Places(Map.of(), null);

  JsonParsing(ColumnNames names) {
    this.names = names;
  }

  /** Fills in the row and returns it, valid or not. */
  Row parse(String text, Row row) throws IOException {
    List<String> keys = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(Text.trim(text))) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return row.reject("not a JSON object");
      }
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String key = parser.currentName();
        JsonToken kind = parser.nextToken();
        // An object under a name such as _id is not meant for the column that it resembles.
        if (!kind.isStructStart() || names.isExact(key)) {
          // A number's text as written, which never passes through a double.
          values.add(new Value(kind, parser.getText()));
          keys.add(key);
        }
        parser.skipChildren();
      }
      anyObjectComplete = true;
      if (parser.nextToken() != null) {
        row.reject("more than one JSON value on the line");
      }
    } catch (JsonEOFException e) {
      row.reject("not valid JSON: the line ends too soon");
    } catch (JsonProcessingException e) {
      row.reject("not valid JSON: " + e.getOriginalMessage());
    }
    // Even a broken line may tell its id, and which batch it spoils.
    fill(row, placesOf(keys), values);
    return row;
  }

  /** A row may leave out a key, but one that no row has is more likely called something else. */
  void checkColumns(String file) {
    List<Column> missing = names.missingFrom(columnsSeen);
    if (anyObjectComplete && !missing.isEmpty()) {
      throw names.missingError(file, missing, keysSeen);
    }
  }

  private ColumnNames.Places placesOf(List<String> keys) {
    if (!keys.equals(lastKeys)) {
      lastKeys = keys;
      lastPlaces = names.placesIn(keys);
      columnsSeen.addAll(lastPlaces.indexes().keySet());
      keys.stream().takeWhile(key -> keysSeen.size() < MAX_KEYS_KEPT).forEach(keysSeen::add);
    }
    return lastPlaces;
  }

  private static void fill(Row row, ColumnNames.Places places, List<Value> values) {
    if (places.repeated() != null) {
      row.reject(places.repeated() + " is given twice");
    }
    places
        .indexes()
        .forEach(
            (column, at) -> {
              Value value = values.get(at);
              switch (value.kind) {
                case VALUE_STRING -> row.set(column, value.text);
                case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> row.setNumber(column, value.text);
                case VALUE_NULL -> row.set(column, "");
                default -> row.reject(column + " is neither a string nor a number");
              }
            });
  }

  private record Value(JsonToken kind, String text) {}
}
