package io.flinktsp.sql;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RuntimeConverter;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;

/**
 * The connector {@code collecting}, which keeps the text of each row under the name of its table.
 */
public final class Collecting implements DynamicTableSinkFactory {
  private static final Map<String, Queue<String>> ROWS = new ConcurrentHashMap<>();

  static List<String> rowsOf(String table) {
    return List.copyOf(ROWS.getOrDefault(table, new ArrayDeque<>()));
  }

  static void clear() {
    ROWS.clear();
  }

  @Override
  public String factoryIdentifier() {
    return "collecting";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context table) {
    return new DynamicTableSink() {
      @Override
      public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return requested;
      }

      @Override
      public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
        return SinkV2Provider.of(
            new Collector(
                table.getObjectIdentifier().getObjectName(),
                context.createDataStructureConverter(table.getPhysicalRowDataType())));
      }

      @Override
      public DynamicTableSink copy() {
        return this;
      }

      @Override
      public String asSummaryString() {
        return "collecting";
      }
    };
  }

  private record Collector(String table, DynamicTableSink.DataStructureConverter converter)
      implements Sink<RowData> {
    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
      converter.open(RuntimeConverter.Context.create(getClass().getClassLoader()));
      return new SinkWriter<>() {
        @Override
        public void write(RowData row, SinkWriter.Context unused) {
          ROWS.computeIfAbsent(table, same -> new ConcurrentLinkedQueue<>())
              .add(String.valueOf(converter.toExternal(row)));
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
      };
    }
  }
}
