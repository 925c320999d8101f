package io.flinktsp.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.flinktsp.internal.type.StoredType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job reads of the keys that another stored. Each release of a type is a class here. */
public class KeyEvolutionTest {
  public enum Size {
    SMALL,
    LARGE
  }

  public enum Appended {
    SMALL,
    LARGE,
    HUGE
  }

  public enum Reordered {
    HUGE,
    LARGE,
    SMALL
  }

  public enum Shortened {
    LARGE
  }

  public record Box(BigDecimal width, BigDecimal height, List<Size> sizes) {}

  public record Renamed(BigDecimal width, BigDecimal height, List<Appended> sizes) {}

  public record Shuffled(List<Reordered> sizes, BigDecimal height, BigDecimal width) {}

  public record Narrow(BigDecimal width, List<Size> sizes) {}

  public record Retyped(BigDecimal width, String height, List<Size> sizes) {}

  public static class OpenBox {
    public BigDecimal width;
    public BigDecimal height;
    public List<Size> sizes;
  }

  private static final BigDecimal WIDTH = new BigDecimal("1.50");
  private static final BigDecimal HEIGHT = new BigDecimal("7");
  private static final Box BOX = new Box(WIDTH, HEIGHT, List.of(Size.LARGE, Size.SMALL));

  @Test
  void anEnumThatGainsConstantsAtItsEndKeepsItsBytes() {
    assertThat(keepsBytes(Size.class, Appended.class)).isTrue();
    assertThat(read(Size.LARGE, Appended.class)).isEqualTo(Appended.LARGE);
  }

  @Test
  void reorderedConstantsAreFoundByName() {
    assertThat(keepsBytes(Size.class, Reordered.class)).isFalse();
    assertThat(read(Size.SMALL, Reordered.class)).isEqualTo(Reordered.SMALL);
  }

  @Test
  void aLostConstantFailsOnlyTheKeysThatHaveIt() {
    assertThat(keepsBytes(Appended.class, Size.class)).isFalse();
    assertThat(read(Size.LARGE, Shortened.class)).isEqualTo(Shortened.LARGE);
    assertThatIllegalStateException()
        .isThrownBy(() -> read(Size.SMALL, Shortened.class))
        .withMessageContainingAll("SMALL", "Shortened");
  }

  @Test
  void aRenamedClassKeepsItsBytes() {
    assertThat(keepsBytes(Box.class, Renamed.class)).isTrue();
    assertThat(read(BOX, Renamed.class))
        .isEqualTo(new Renamed(WIDTH, HEIGHT, List.of(Appended.LARGE, Appended.SMALL)));
  }

  @Test
  void reorderedFieldsAreFoundByName() {
    assertThat(keepsBytes(Box.class, Shuffled.class)).isFalse();
    assertThat(read(BOX, Shuffled.class))
        .isEqualTo(new Shuffled(List.of(Reordered.LARGE, Reordered.SMALL), HEIGHT, WIDTH));
  }

  @Test
  void aRecordMayBecomeAPojoAndBack() {
    assertThat(read(read(BOX, OpenBox.class), Box.class)).isEqualTo(BOX);
  }

  @Test
  void otherFieldsMakeAnotherType() {
    assertThat(codec(Narrow.class).reading(codec(Box.class).structure())).isNull();
    assertThat(codec(Box.class).reading(codec(Narrow.class).structure())).isNull();
    assertThat(codec(Retyped.class).reading(codec(Box.class).structure())).isNull();
    assertThat(codec(Size.class).reading(codec(Box.class).structure())).isNull();
  }

  @Test
  void avroFieldsAndSymbolsAreFoundByName() {
    KeyCodec before = avro("{'name':'n','type':'int'}," + symbols("'A','B'"));
    KeyCodec after = avro(symbols("'C','B','A'") + ",{'name':'n','type':['null','long']}");
    // The outer record has one field, and the inner has n = 5 and the first symbol.
    byte[] stored = {KeyWriter.PRESENT, KeyWriter.ZERO + 5, KeyWriter.ZERO};

    GenericRecord key = (GenericRecord) after.reading(before.structure()).decode(stored);

    assertThat(key.get("inner")).hasToString("{\"e\": \"A\", \"n\": 5}");
  }

  @Test
  void anAvroSchemaThatWouldMergeKeysIsAnotherType() {
    KeyCodec before = avro("{'name':'n','type':'long'}," + symbols("'A','B'"));

    assertThat(
            List.of(
                avro(symbols("'A','B'")),
                avro("{'name':'n','type':'float'}," + symbols("'A','B'")),
                avro("{'name':'n','type':'long'}," + symbols("'A'"))))
        .allMatch(after -> after.reading(before.structure()) == null);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void formatOneIsReadWhetherOrNotEitherJobForcesKryo(boolean before, boolean after)
      throws IOException {
    TypeInformation<OpenBox> type = TypeInformation.of(OpenBox.class);
    TypeSerializer<OpenBox> serializer = type.createSerializer(config(before));
    DataOutputSerializer bytes = new DataOutputSerializer(64);
    serializer.serialize(read(BOX, OpenBox.class), bytes);
    KeyFormat format = new KeyFormat.Serialized(StoredType.of(serializer.snapshotConfiguration()));

    Object key =
        format
            .decoderFor(type, codec(OpenBox.class), config(after))
            .decode(bytes.getCopyOfBuffer());

    assertThat(read(key, Box.class)).isEqualTo(BOX);
    assertThat(format.decoderFor(Types.BIG_INT, codec(Size.class), config(after))).isNull();
  }

  private static SerializerConfig config(boolean forceKryo) {
    return new SerializerConfigImpl(new Configuration().set(PipelineOptions.FORCE_KRYO, forceKryo));
  }

  private static String symbols(String symbols) {
    return "{'name':'e','type':{'type':'enum','name':'E','default':'A','symbols':[%s]}}"
        .formatted(symbols);
  }

  private static KeyCodec avro(String innerFields) {
    String schema =
        ("{'type':'record','name':'Outer','fields':[{'name':'inner','type':"
                + "{'type':'record','name':'Inner','fields':[%s]}}]}")
            .formatted(innerFields);
    return KeyCodec.of(
        new GenericRecordAvroTypeInfo(new Schema.Parser().parse(schema.replace('\'', '"'))), "'t'");
  }

  private static boolean keepsBytes(Class<?> before, Class<?> after) {
    return new KeyFormat.Encoded(codec(before).structure()).isWrittenLike(codec(after));
  }

  private static <T> T read(Object stored, Class<T> as) {
    KeyCodec before = codec(stored.getClass());
    return as.cast(codec(as).reading(before.structure()).decode(before.encode(stored)));
  }

  private static KeyCodec codec(Class<?> type) {
    return KeyCodec.of(TypeInformation.of(type), "'t'");
  }
}
