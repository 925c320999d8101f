package io.flinktsp.internal.order;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Settings;
import java.util.List;
import org.apache.flink.configuration.Configuration;

/** A definition with one plain table of texts, and two functions that declare keys. */
public final class OneTable {
  public static final Definition DEFINITION =
      Definition.checked(
          "test",
          List.of(Table.of("texts", Long.class, String.class)),
          List.of(function("first"), function("second")),
          Settings.of(new Configuration(), new Configuration()));

  private OneTable() {}

  private static TransactionFunction<String, ?> function(String name) {
    return TransactionFunction.named(name, String.class)
        .preProcess((event, keys) -> {})
        .procedure((event, tx) -> {});
  }
}
