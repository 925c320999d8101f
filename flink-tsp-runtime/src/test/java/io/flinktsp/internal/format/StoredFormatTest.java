package io.flinktsp.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.Expiring;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** If one of these values changes, existing savepoints lose their rows. */
class StoredFormatTest {
  private static final HexFormat HEX = HexFormat.of();

  @ParameterizedTest
  @CsvSource({
    "number, 1, 0000000000000001, 9e3779b9, 108, 000000000000000001",
    "number, -7, fffffffffffffff9, ac7babed, 74, 00fffffffffffffff9",
    "text, foobar, 85944171f73967e8, 86e441e5, 114, 0107666f6f626172",
    "text, \u20ac, af44214c85cc01cb, c119eca5, 66, 0102ac41",
    "bytes, 00ff80, d6c4781869e88da0, 3d41a168, 65, 020300ff80",
  })
  void keysKeepTheirHashesGroupsAndBytes(
      String kind, String text, String code, String hash, int group, String bytes) {
    RowKey key =
        switch (kind) {
          case "number" -> new RowKey(RowKey.codeOf(Long.valueOf(text), null), null);
          case "text" -> RowKey.withBody(text);
          default -> RowKey.withBody(new KeyBytes(HEX.parseHex(text)));
        };

    assertThat(HEX.toHexDigits(key.code())).isEqualTo(code);
    assertThat(HEX.toHexDigits(key.hashCode())).isEqualTo(hash);
    assertThat(new FlinkKeyGroups(128).groupOf(key.code())).isEqualTo(group);
    assertThat(HEX.formatHex(Wire.write(new RowKeySerializer(), key))).isEqualTo(bytes);
    assertThat(Wire.read(new RowKeySerializer(), HEX.parseHex(bytes))).isEqualTo(key);
  }

  @Test
  void theHeaderKeepsItsBytes() throws IOException {
    byte[] bytes =
        HEX.parseHex(
            "00000002"
                + "0000000000000064"
                + "010000000000000007"
                + "00000001"
                + "000161"
                + "00000002"
                + "0272"
                + "0278"
                + "0000000000000065"
                + "0272"
                + "00"
                + "00000000000000c7"
                + "00000001"
                + "000174");
    Header header =
        new Header(
            100,
            7L,
            List.of("a"),
            List.of(new ReadPoint("r", "x", 101), new ReadPoint("r", null, 199)),
            List.of("t"));

    assertThat(header.toBytes()).isEqualTo(bytes);
    assertThat(Header.fromBytes(bytes)).isEqualTo(header);
    bytes[3] = 1;
    assertThat(Header.fromBytes(Arrays.copyOf(bytes, bytes.length - 7)))
        .as("of format 1")
        .isEqualTo(new Header(100, 7L, List.of("a"), header.pendingReads(), List.of()));
  }

  @Test
  @SuppressWarnings("unchecked")
  void anExpiringRowKeepsItsBytes() {
    TypeSerializer<?> numbers = IntSerializer.INSTANCE;
    TypeSerializer<Object> rows = new ExpiringSerializer((TypeSerializer<Object>) numbers);
    byte[] bytes = HEX.parseHex("0000000000000064" + "00000007");

    assertThat(Wire.write(rows, new Expiring(7, 100))).isEqualTo(bytes);
    assertThat(Wire.read(rows, bytes)).isEqualTo(new Expiring(7, 100));
  }

  @Test
  void stateOfAnotherVersionIsRefused() {
    assertThatIOException()
        .isThrownBy(() -> Header.fromBytes(HEX.parseHex("00000063")))
        .withMessageContaining("format version 99");
  }
}
