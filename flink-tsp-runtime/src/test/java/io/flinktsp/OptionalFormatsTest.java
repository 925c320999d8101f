package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.junit.jupiter.api.Test;

/** The library is compiled against Avro and Flink SQL, but a job need have neither. */
public class OptionalFormatsTest {
  public record Key(UUID id, List<LocalDate> days) {}

  /** Counts a key twice, across a restore. */
  public static final class Counting implements Supplier<Long> {
    @Override
    public Long get() {
      Table<Key, Long> counts = Table.of("counts", Key.class, Long.class).withDefault(0L);
      var count =
          TransactionFunction.named("count", Long.class)
              .preProcess((id, keys) -> keys.write(counts, keyOf(id)))
              .procedure(
                  Types.LONG,
                  (id, tx) -> {
                    tx.put(counts, keyOf(id), tx.get(counts, keyOf(id)) + 1);
                    return tx.get(counts, keyOf(id));
                  });
      try (TestDriver driver = TestDriver.builder().tables(counts).functions(count).build()) {
        driver.send(count, 7L, 1);
        driver.watermark(1);
        driver.restore();
        driver.send(count, 7L, 2);
        driver.finish();
        return driver.find(counts, keyOf(7)).orElseThrow();
      }
    }

    private static Key keyOf(long id) {
      return new Key(new UUID(id, id), List.of(LocalDate.EPOCH));
    }
  }

  @Test
  void aJobRunsWithNeitherOnItsClassPath() throws Exception {
    List<URL> kept = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!new File(entry).getName().matches("(avro|flink-avro|flink-table)-.*")) {
        kept.add(Path.of(entry).toUri().toURL());
      }
    }
    try (var loader =
            new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        var unused = TemporaryClassLoaderContext.of(loader)) {
      for (String name : List.of("org.apache.avro.Schema", "org.apache.flink.table.data.RowData")) {
        assertThatThrownBy(() -> loader.loadClass(name)).isInstanceOf(ClassNotFoundException.class);
      }
      Object job = loader.loadClass(Counting.class.getName()).getConstructor().newInstance();

      assertThat(((Supplier<?>) job).get()).isEqualTo(2L);
    }
  }
}
