package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.input.InvalidRow;
import io.flinktsp.examples.ledger.input.Text;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a file calls each field. Case, spaces, underscores and hyphens do not count. */
record FieldNames(Map<Field, String> renamed) implements Serializable {
  FieldNames {
    renamed = Map.copyOf(renamed);
  }

  /** Returns where each field is among a header's cells or an object's keys. */
  Map<Field, Integer> findIn(List<String> names) throws InvalidRow {
    Map<Field, Integer> found = new EnumMap<>(Field.class);
    for (int index = 0; index < names.size(); index++) {
      for (Field field : Field.values()) {
        if (fold(names.get(index)).equals(fold(nameOf(field))) && found.put(field, index) != null) {
          throw new InvalidRow("there are two columns for " + field);
        }
      }
    }
    if (Set.copyOf(found.values()).size() < found.size()) {
      throw new InvalidRow("--columns gives one column to two fields");
    }
    return found;
  }

  boolean areAllIn(Map<Field, Integer> found) {
    return required().allMatch(found::containsKey);
  }

  String advice() {
    return "the columns %s. Give other names with --columns account=NAME,balance=NAME"
        .formatted(required().map(f -> Text.quote(nameOf(f))).collect(Collectors.joining(" and ")));
  }

  private Stream<Field> required() {
    return Stream.of(Field.values()).filter(f -> f != Field.ASSET || renamed.containsKey(f));
  }

  private String nameOf(Field field) {
    return renamed.getOrDefault(field, field.toString());
  }

  private static String fold(String name) {
    return Text.trim(name).toLowerCase(Locale.ROOT).replaceAll("[ _-]", "");
  }
}
