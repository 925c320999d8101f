package io.flinktsp.benchmarks.scale;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What {@code benchmarks/run scale} runs. */
public enum ScaleCase {
  TENANTS,
  FEE,
  TPCC,
  WIDE;

  Traffic<?> traffic(int shards) {
    return switch (this) {
      case TENANTS, FEE -> new TenantTraffic(this == FEE);
      case TPCC -> new TpccTraffic(shards);
      case WIDE -> new WideTraffic();
    };
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
