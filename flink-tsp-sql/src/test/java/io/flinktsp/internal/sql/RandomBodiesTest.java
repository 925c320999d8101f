package io.flinktsp.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TestDriver;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.sql.plan.SqlTransaction;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.run.StateTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(300)
class RandomBodiesTest {
  private static final int BODIES = 6;

  static LongStream seeds() {
    long first = Long.getLong("tsp.test.seed", 0);
    return LongStream.range(first, first + Long.getLong("tsp.test.seeds", 6));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void outcomesAndTablesAreThoseOfSqlite(long seed) throws SQLException {
    Rig rig = new Rig(RandomBody.tables());
    List<RandomBody> bodies =
        LongStream.range(0, BODIES)
            .mapToObj(at -> new RandomBody(seed * BODIES + at, at % 2 == 0))
            .toList();
    SqlTransaction[] compiled =
        bodies.stream()
            .map(body -> rig.compile(RandomBody.PARAMETERS, body.text()))
            .toArray(SqlTransaction[]::new);
    List<List<String>> expected =
        Stream.<List<String>>generate(ArrayList::new).limit(BODIES).toList();
    ConsistentRead<?>[] reads =
        RandomBody.SHAPES.stream()
            .map(shape -> scanOf(rig.table(shape.name())))
            .toArray(ConsistentRead<?>[]::new);
    TestDriver.Builder builder =
        TestDriver.builder()
            .reads(reads)
            .set(TspOptions.WORKERS, 2)
            .set(
                TspOptions.SCHEDULE,
                seed % 2 == 0 ? TspOptions.Schedule.GRAPH : TspOptions.Schedule.SERIAL)
            .set(TspOptions.CACHE_ROWS, seed % 3 == 0 ? 4 : 1_000);
    Random random = new Random(seed);
    try (Sqlite sqlite = new Sqlite();
        Rig.Run run = rig.start(builder, compiled)) {
      for (int number = 0; number < 1_500; number++) {
        int body = random.nextInt(BODIES);
        run.send(compiled[body], RandomBody.arguments(number));
        expected.get(body).add(sqlite.run(bodies.get(body), RandomBody.arguments(number)));
        if (number == 700) {
          run.driver.watermark(500_000);
          run.driver.restore();
        }
      }
      Stream.of(reads).forEach(read -> run.driver.request(read, "all", 1_500_000));

      for (int body = 0; body < BODIES; body++) {
        assertThat(run.outcomes(compiled[body]))
            .as(bodies.get(body).text())
            .isEqualTo(expected.get(body));
        assertThat(body % 2 == 1 || !compiled[body].function(null).declaresNothing())
            .as(bodies.get(body).text())
            .isTrue();
      }
      for (ConsistentRead<?> read : reads) {
        assertThat(
                run.driver.readings(read).stream()
                    .map(Reading::value)
                    .filter(Objects::nonNull)
                    .map(Object::toString)
                    .sorted())
            .containsExactlyElementsOf(sqlite.rowsOf(read.name()));
      }
    }
    assertThat(
            expected.stream()
                .flatMap(List::stream)
                .filter(outcome -> outcome.startsWith("("))
                .distinct())
        .hasSizeGreaterThan(30);
  }

  private static ConsistentRead<SqlRow> scanOf(StateTable table) {
    return ConsistentRead.scan(table.name(), table.type()).over(table.table(), (key, row) -> row);
  }
}
