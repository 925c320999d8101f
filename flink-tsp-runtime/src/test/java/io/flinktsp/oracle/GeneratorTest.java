package io.flinktsp.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Outcome.Status;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A generator whose programs all failed would let any engine pass. */
class GeneratorTest {
  @Test
  void programsEndInEveryWayAndMostCommit() {
    List<Verdict> verdicts =
        SerialExecutor.verdictsOf(new Generator(0).programs(5_000).latePercent(2).script());
    Map<Status, List<String>> details =
        verdicts.stream()
            .collect(
                Collectors.groupingBy(
                    Verdict::status, Collectors.mapping(Verdict::detail, Collectors.toList())));

    assertThat(details.get(Status.COMMITTED)).hasSizeGreaterThan(3_000);
    assertThat(details.get(Status.LATE)).isNotEmpty();
    assertThat(details.get(Status.REJECTED))
        .contains(ModelTable.UNLUCKY)
        .anyMatch(reason -> reason.contains("REQUIRE"))
        .anyMatch(reason -> reason.contains("ENSURE"));
    assertThat(details.get(Status.FAILED))
        .contains(
            "IOException",
            "TimeoutException",
            "ArithmeticException",
            "NoSuchElementException",
            "IllegalArgumentException");
  }

  @Test
  void manyProgramsWithRangesIndexesAndHistoryCommitAndSomeBreakEachRule() {
    List<Cue> script =
        new Generator(0).programs(30_000).inputs(Input.ALL).tables(ModelTable.indexes()).script();
    Map<Long, Verdict> verdicts =
        SerialExecutor.verdictsOf(script).stream().collect(Collectors.toMap(Verdict::id, v -> v));

    for (Program.Verb verb :
        List.of(
            Program.Verb.RANGE,
            Program.Verb.RANGE_ACROSS,
            Program.Verb.CHANGE_RANGE,
            Program.Verb.SWAP,
            Program.Verb.LOOKUP,
            Program.Verb.INDEX_KEYS,
            Program.Verb.INDEX_ROWS,
            Program.Verb.CHANGE_INDEX_ROWS,
            Program.Verb.AS_OF,
            Program.Verb.VERSIONS,
            Program.Verb.ADD)) {
      List<Verdict> own =
          script.stream()
              .flatMap(
                  cue ->
                      cue instanceof Cue.Send send
                          ? Stream.of((Program) send.event())
                          : Stream.empty())
              .filter(Program::reachesAShard)
              .filter(
                  program -> program.instructions().stream().anyMatch(step -> step.verb() == verb))
              .map(program -> verdicts.get(program.id()))
              .toList();
      assertThat(own).as("%s", verb).anyMatch(v -> v.detail().equals("IllegalArgumentException"));
      assertThat(own)
          .as("%s", verb)
          .filteredOn(v -> v.status() == Status.COMMITTED)
          .hasSizeGreaterThan(own.size() / 3);
    }
    assertThat(verdicts.values().stream().map(Verdict::detail))
        .contains(
            ModelTable.reasonOf(MoreTables.NOTES),
            ModelTable.reasonOf(MoreTables.STOCK),
            MoreTables.VETOED,
            IndexedTables.TAKEN,
            Program.REFUSED,
            Outcome.CONFLICT);
    assertThat(verdicts.values()).anyMatch(verdict -> verdict.status() == Status.DUPLICATE);
  }
}
