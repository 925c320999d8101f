package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.flinktsp.api.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A key type that cannot work is refused at build, in words that name the field and the cause. */
public class KeyRefusalsTest {
  record Hidden(long id) {}

  public record HoldsHidden(String name, Hidden owner) {}

  public record Labels(Map<String, String> byName) {}

  public static class Deep {
    public List<Labels> labels;
  }

  public record Tagged(Set<String> tags) {}

  public record Maybe(Optional<String> name) {}

  public sealed interface Shape {}

  public record Circle(int radius) implements Shape {}

  public record Drawn(Shape shape) {}

  public record Node(String name, Node parent) {}

  public static class Constructed {
    public final long id;

    public Constructed(long id) {
      this.id = id;
    }
  }

  public static class ReadOnly {
    private long id;

    public long getId() {
      return id;
    }
  }

  public record Email(int domain, String name) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Email that
          && domain == that.domain
          && name.equalsIgnoreCase(that.name);
    }

    @Override
    public int hashCode() {
      return domain;
    }
  }

  static Stream<Arguments> unfitKeys() {
    DataType sql =
        DataTypes.ROW(
            DataTypes.FIELD(
                "lines",
                DataTypes.ARRAY(
                    DataTypes.ROW(
                        DataTypes.FIELD(
                            "notes", DataTypes.MAP(DataTypes.INT(), DataTypes.INT()))))));
    return Stream.of(
        unfit(Hidden.class, "the key", "is a record that is not public"),
        unfit(HoldsHidden.class, "'owner'", "is a record that is not public"),
        unfit(Deep.class, "'labels.byName'", "no fixed order"),
        unfit(Tagged.class, "'tags'", "no fixed order"),
        unfit(Maybe.class, "'name'", "Optional, which is a class of the JDK"),
        unfit(Drawn.class, "'shape'", "is a sealed interface"),
        unfit(Node.class, "'parent'", "contains itself"),
        unfit(Constructed.class, "the key", "no public constructor without parameters"),
        unfit(ReadOnly.class, "the key", "no setter for its field 'id'"),
        unfit(Email.class, "'name'", "'a' or 'A'"),
        arguments(
            avro("'type':['null',{'type':'map','values':'int'}]"), "'inner.f'", "no fixed order"),
        arguments(avro("'type':'int','order':'ignore'"), "'inner.f'", "'ignore'"),
        arguments(InternalTypeInfo.of(sql.getLogicalType()), "'lines.notes'", "no fixed order"),
        arguments(ExternalTypeInfo.of(sql), "'lines.notes'", "no fixed order"));
  }

  @ParameterizedTest
  @MethodSource("unfitKeys")
  void theRefusalNamesTheFieldAndTheCause(TypeInformation<?> type, String field, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(Bank.driver().tables(Table.of("t", type, Types.LONG))::build)
        .withMessageContainingAll("table 't'", field, cause);
  }

  private static Arguments unfit(Class<?> type, String field, String cause) {
    return arguments(TypeInformation.of(type), field, cause);
  }

  private static TypeInformation<?> avro(String field) {
    String schema =
        ("{'type':'record','name':'Outer','fields':[{'name':'inner','type':"
                + "{'type':'record','name':'Inner','fields':[{'name':'f',%s}]}}]}")
            .formatted(field);
    return new GenericRecordAvroTypeInfo(new Schema.Parser().parse(schema.replace('\'', '"')));
  }
}
