package io.flinktsp.internal.sql.row;

import io.flinktsp.internal.format.ImmutableSerializer;
import io.flinktsp.internal.type.Structure;
import io.flinktsp.internal.type.Structured;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/**
 * Writes each column as a byte that tells whether it is NULL, and then by Flink's serializer for
 * its class. A stored format.
 */
public final class SqlRowSerializer extends ImmutableSerializer<SqlRow> {
  private static final long serialVersionUID = 1L;

  private final List<SqlColumn> stored;
  private final List<SqlColumn> wanted;
  private final List<TypeSerializer<Object>> serializers = new ArrayList<>();

  /** Null if the rows are wanted as they are stored. */
  private final @Nullable RowUpgrade upgrade;

  /** One that is given two different lists of columns only reads. */
  @SuppressWarnings({"unchecked", "ReferenceEquality"}) // Each gets the values of its column only.
  SqlRowSerializer(List<SqlColumn> stored, List<SqlColumn> wanted) {
    this.stored = stored;
    this.wanted = wanted;
    SerializerConfig config = new ExecutionConfig().getSerializerConfig();
    for (SqlColumn column : stored) {
      serializers.add((TypeSerializer<Object>) column.valueType().createSerializer(config));
    }
    upgrade = stored == wanted ? null : new RowUpgrade(stored, wanted);
  }

  @Override
  public void serialize(SqlRow row, DataOutputView out) throws IOException {
    for (int column = 0; column < serializers.size(); column++) {
      Object value = row.get(column);
      out.writeBoolean(value != null);
      if (value != null) {
        serializers.get(column).serialize(value, out);
      }
    }
  }

  @Override
  public SqlRow deserialize(DataInputView in) throws IOException {
    @Nullable Object[] values = new Object[serializers.size()];
    for (int column = 0; column < values.length; column++) {
      values[column] = in.readBoolean() ? serializers.get(column).deserialize(in) : null;
    }
    return new SqlRow(upgrade == null ? values : upgrade.apply(values));
  }

  @Override
  public TypeSerializer<SqlRow> duplicate() {
    return new SqlRowSerializer(stored, wanted);
  }

  @Override
  public TypeSerializerSnapshot<SqlRow> snapshotConfiguration() {
    return new Snapshot(stored);
  }

  @Override
  protected List<?> parts() {
    return List.of(stored.toString(), wanted.toString());
  }

  /** Holds the name and the type of each column. Savepoints hold this class's name. */
  public static final class Snapshot implements TypeSerializerSnapshot<SqlRow>, Structured {
    private List<SqlColumn> columns;

    /** Those of the job that restores, once they have been found to differ. */
    private @Nullable List<SqlColumn> wanted;

    public Snapshot() {
      this(List.of());
    }

    private Snapshot(List<SqlColumn> columns) {
      this.columns = columns;
    }

    @Override
    public int getCurrentVersion() {
      return 1;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      out.writeInt(columns.size());
      for (SqlColumn column : columns) {
        StringValue.writeString(column.name(), out);
        StringValue.writeString(column.type().asSerializableString(), out);
      }
    }

    @Override
    public void readSnapshot(int version, DataInputView in, ClassLoader classLoader)
        throws IOException {
      columns = new ArrayList<>();
      for (int count = in.readInt(); count > 0; count--) {
        columns.add(
            SqlColumn.of(
                StringValue.readString(in),
                LogicalTypeParser.parse(StringValue.readString(in), classLoader)));
      }
    }

    @Override
    public TypeSerializer<SqlRow> restoreSerializer() {
      return new SqlRowSerializer(columns, wanted == null ? columns : wanted);
    }

    @Override
    public TypeSerializerSchemaCompatibility<SqlRow> resolveSchemaCompatibility(
        TypeSerializerSnapshot<SqlRow> earlier) {
      if (!(earlier instanceof Snapshot stored) || !RowUpgrade.exists(stored.columns, columns)) {
        return TypeSerializerSchemaCompatibility.incompatible();
      }
      if (structure().canRead(stored.structure())) {
        return TypeSerializerSchemaCompatibility.compatibleAsIs();
      }
      stored.wanted = columns;
      return TypeSerializerSchemaCompatibility.compatibleAfterMigration();
    }

    @Override
    public Structure structure() {
      return new Structure(
          "row",
          columns.stream().map(SqlColumn::name).toList(),
          columns.stream()
              .map(column -> Structure.of(column.type().asSerializableString()))
              .toList());
    }
  }
}
