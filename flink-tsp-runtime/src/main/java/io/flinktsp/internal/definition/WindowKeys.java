package io.flinktsp.internal.definition;

import io.flinktsp.api.Table;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Holds the keys of windows to the rules for those of tables. */
public final class WindowKeys {
  private WindowKeys() {}

  /** Throws if equal keys of the type can have different bytes. */
  public static void check(String window, TypeInformation<?> keyType) {
    try {
      KeyTypes.check(Table.of("keys", keyType, Types.BOOLEAN));
    } catch (IllegalArgumentException e) {
      String reason = String.valueOf(e.getMessage()).replace("table 'keys'", "'" + window + "'");
      throw new IllegalArgumentException(reason, e);
    }
  }
}
