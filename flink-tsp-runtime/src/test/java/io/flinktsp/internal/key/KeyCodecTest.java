package io.flinktsp.internal.key;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.type.Structure;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

/** Holds the codec to a {@link KeyModel}, for each scalar type and for random nested ones. */
class KeyCodecTest {
  private static final int NESTED_TYPES = 400;

  @Test
  void aKeyComesBackFromItsBytes() {
    forEachSample(
        sample -> {
          for (Key key : sample.keys()) {
            Object decoded = sample.codec().decode(key.bytes);
            assertThat(KeyModel.of(decoded)).as(sample.name()).isEqualTo(key.model);
            assertThat(decoded).isInstanceOf(sample.type().getTypeClass());
          }
        });
  }

  @Test
  void aLaterJobOfTheSameTypeReadsAKeyAmidOtherBytes() {
    forEachSample(
        sample -> {
          KeyCodec later = KeyCodec.of(sample.type(), "'t'");
          Structure stored = throughState(sample.codec().structure());
          KeyCodec reader = later.reading(stored);
          assertThat(new KeyFormat.Encoded(stored).isWrittenLike(later)).isTrue();
          for (Key key : sample.keys()) {
            byte[] padded = new byte[key.bytes.length + 8];
            System.arraycopy(key.bytes, 0, padded, 3, key.bytes.length);
            assertThat(later.encode(reader.decode(padded, 3, 3 + key.bytes.length)))
                .as(sample.name())
                .isEqualTo(key.bytes);
          }
        });
  }

  @Test
  void bytesAreEqualJustIfKeysAre() {
    forEachPair((a, b) -> Arrays.equals(a.bytes, b.bytes) == a.model.equals(b.model));
  }

  @Test
  void bytesSortAsKeysDo() {
    forEachPair(
        (a, b) -> {
          int order = Integer.signum(KeyModel.compare(a.model, b.model));
          return order == 0 || Integer.signum(Arrays.compareUnsigned(a.bytes, b.bytes)) == order;
        });
  }

  @Test
  void aBoundDividesTheLesserKeysFromAllOthers() {
    forEachPair(
        (a, b) ->
            (Arrays.compareUnsigned(a.bytes, b.bound) < 0)
                == (KeyModel.compare(a.model, b.model) < 0));
  }

  @Test
  void leadingComponentsAreLeadingBytes() {
    for (int seed = 0; seed < NESTED_TYPES; seed++) {
      Random random = new Random(seed);
      List<RandomKeys> parts =
          Stream.generate(() -> RandomKeys.ofDepth(2, random)).limit(3).toList();
      TypeInformation<?>[] types =
          parts.stream().map(RandomKeys::type).toArray(TypeInformation<?>[]::new);
      Object[] values = parts.stream().map(part -> part.orNull(random)).toArray();
      byte[] whole = KeyCodec.of(Types.TUPLE(types), "'t'").encode(RandomKeys.tuple(values));
      for (int count = 1; count <= parts.size(); count++) {
        KeyCodec leading = KeyCodec.of(Types.TUPLE(Arrays.copyOf(types, count)), "'t'");
        assertThat(whole)
            .as("seed %d", seed)
            .startsWith(leading.encodeBound(RandomKeys.tuple(Arrays.copyOf(values, count))));
      }
    }
  }

  /** If this fails, the stored format has changed. */
  @Test
  void theBytesAreThoseOfStoredFormatTwo() {
    assertThat(
            Stream.of(
                    7,
                    -1L,
                    300L,
                    true,
                    1.5,
                    "aé",
                    DayOfWeek.TUESDAY,
                    new UUID(1, -2),
                    new byte[] {0, 5},
                    new BigDecimal("-12.50"))
                .map(key -> hex(TypeInformation.of(key.getClass()), key)))
        .containsExactly(
            "11",
            "09ff",
            "f8012c",
            "0b",
            "fe3ff8000000000000",
            "6380eb01",
            "0b",
            "0b09fe",
            "0100ff050000",
            "0a09fef2ccff80000002");
    assertThat(
            hex(
                Types.TUPLE(Types.STRING, Types.LIST(Types.INT), Types.TUPLE(Types.INT)),
                RandomKeys.tuple(null, List.of(1, 2), RandomKeys.tuple(3))))
        .isEqualTo("00020b020c01010d");
  }

  private static String hex(TypeInformation<?> type, Object key) {
    return HexFormat.of().formatHex(KeyCodec.of(type, "'t'").encode(key));
  }

  private static void forEachPair(Property property) {
    forEachSample(
        sample -> {
          for (Key a : sample.keys()) {
            for (Key b : sample.keys()) {
              if (!property.holds(a, b)) {
                throw new AssertionError(sample.name() + ": " + a.model + " and " + b.model);
              }
            }
          }
        });
  }

  private static void forEachSample(Consumer<Sample> check) {
    RandomKeys.SCALARS.forEach(scalar -> check.accept(Sample.of(scalar, 0, 150)));
    for (int seed = 0; seed < NESTED_TYPES; seed++) {
      check.accept(Sample.of(RandomKeys.ofDepth(1 + seed % 3, new Random(seed)), seed, 30));
    }
  }

  private static Structure throughState(Structure structure) {
    try {
      DataOutputSerializer out = new DataOutputSerializer(64);
      structure.write(out);
      return Structure.read(new DataInputDeserializer(out.getCopyOfBuffer()));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private interface Property {
    boolean holds(Key a, Key b);
  }

  private static final class Key {
    final Object model;
    final byte[] bytes;
    final byte[] bound;

    Key(Object key, KeyCodec codec) {
      model = KeyModel.of(key);
      bytes = codec.encode(key);
      bound = codec.encodeBound(key);
    }
  }

  private record Sample(String name, TypeInformation<?> type, KeyCodec codec, List<Key> keys) {
    static Sample of(RandomKeys source, int seed, int count) {
      Random random = new Random(seed);
      KeyCodec codec = KeyCodec.of(source.type(), "'t'");
      return new Sample(
          "seed " + seed + ", " + source.type(),
          source.type(),
          codec,
          Stream.generate(() -> new Key(source.next(random), codec)).limit(count).toList());
    }
  }
}
