package io.flinktsp.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.sql.syntax.BodyParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Whatever the text, a body compiles or is refused with a place in it. */
@Timeout(120)
class FuzzTest {
  private static final List<String> BODIES =
      List.of(
          "SELECT COALESCE ( MAX ( n ) , 0 ) + 1 INTO :n FROM entries WHERE account = :a AND n BETWEEN 1 AND 9 ; RETURN :n , 'it''s' AS r",
          "IF :a IN ( 'x' , 'y' ) THEN UPDATE accounts SET balance = - balance * 2 WHERE id = :a ; ELSE ASSERT :a <> '' AS empty ; END IF",
          "INSERT INTO holds ( id , amount ) VALUES ( 1 , CAST ( :a AS INT ) ) ON CONFLICT DO UPDATE SET amount = excluded . amount",
          "DELETE FROM users WHERE CASE WHEN tags [ 1 ] IS NULL THEN TRUE END ORDER BY city DESC NULLS LAST LIMIT 2 /* end */",
          "SELECT ARRAY_AGG ( DISTINCT since + INTERVAL '1' DAY ) INTO :d FROM ( SELECT * FROM prices LIMIT 3 ) -- end");
  private static final List<String> WORDS =
      Stream.concat(
              BODIES.stream().flatMap(body -> Stream.of(body.split(" "))),
              Stream.of("`", "'", "\"", ":", "\n", "\0", "\ud83d", "1e999", "?", "%s"))
          .toList();

  @Test
  void theParserSurvivesAnyText() {
    Random random = new Random(Long.getLong("tsp.test.seed", 0));
    long accepted =
        Stream.generate(() -> mutant(random, 6))
            .limit(20_000)
            .filter(body -> isAccepted(body, () -> BodyParser.parse("it", body)))
            .count();

    assertThat(accepted).isBetween(200L, 10_000L);
  }

  @Test
  void soDoesTheCompilerWhatTheParserAccepts() {
    Random random = new Random(Long.getLong("tsp.test.seed", 0));
    Rig rig = new Rig(StatementsTest.TABLES);
    long accepted =
        Stream.generate(() -> mutant(random, 2))
            .filter(body -> isAccepted(body, () -> BodyParser.parse("it", body)))
            .limit(Long.getLong("tsp.test.seeds", 300))
            .filter(body -> isAccepted(body, () -> rig.compile("a STRING", body)))
            .count();

    assertThat(accepted).isGreaterThan(10);
  }

  @Test
  void sizeAndNestingAreLimited() {
    for (String opening : List.of("(", "-  ", "1 + ", "2 * ", "ABS(", "CASE WHEN ", "CAST(")) {
      assertThatThrownBy(() -> BodyParser.parse("it", "RETURN " + opening.repeat(5_000) + "1"))
          .hasMessageContaining("nested more than 50 deep");
    }
    assertThatThrownBy(() -> BodyParser.parse("it", "IF TRUE THEN ".repeat(51)))
        .hasMessageContaining("nested more than 50 deep");
    assertThatThrownBy(
            () -> BodyParser.parse("it", "ASSERT " + "TRUE OR ".repeat(200) + "TRUE AS x"))
        .hasMessageContaining("more than 400 words");
    assertThatThrownBy(() -> BodyParser.parse("it", "RETURN;".repeat(10_000)))
        .hasMessageContaining("the limit is 65536");
  }

  @Test
  void whatIsJustWithinTheLimitsRuns() {
    String body =
        "ASSERT %s:b AS x; RETURN %s:n%s AS r"
            .formatted(":b OR ".repeat(199), "ABS(".repeat(48), ")".repeat(48));

    assertThat(new Rig(StatementsTest.TABLES).once("b BOOLEAN, n INT", body, true, -7))
        .isEqualTo("(7)");
  }

  private static String mutant(Random random, int mostEdits) {
    List<String> words =
        new ArrayList<>(List.of(BODIES.get(random.nextInt(BODIES.size())).split(" ")));
    for (int edits = 1 + random.nextInt(mostEdits); edits > 0; edits--) {
      int at = random.nextInt(words.size());
      String other = WORDS.get(random.nextInt(WORDS.size()));
      switch (random.nextInt(3)) {
        case 0 -> words.remove(at);
        case 1 -> words.add(at, other);
        default -> words.set(at, other);
      }
    }
    return String.join(" ", words);
  }

  private static boolean isAccepted(String body, Runnable reading) {
    try {
      reading.run();
      return true;
    } catch (ValidationException refusal) {
      assertThat(refusal).as(body).hasMessageFindingMatch("^In .*, at line \\d+, column \\d+: ");
      return false;
    } catch (RuntimeException | StackOverflowError e) {
      throw new AssertionError(body, e);
    }
  }
}
