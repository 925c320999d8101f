package io.flinktsp.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.IntFunction;

/**
 * A script with requests for a scan on an input of their own, and what a serial run says of its
 * changes, its scans and a periodic fold.
 *
 * @param watched the indexes of the tables with a change stream
 */
public record ObservedScript(List<Cue> cues, List<Integer> watched, long period) {
  /** The input of the requests. */
  public static final int REQUESTS = 2;

  public static final List<Integer> TABLES =
      ModelTable.indexes().stream().filter(table -> !SharedTables.isCounter(table)).toList();

  private static final Census CENSUS = new Census(TABLES);

  /** Adds requests near the timestamps of the generator's programs. Some are late. */
  public static ObservedScript of(Generator generator, SplittableRandom random) {
    List<Cue> cues = new ArrayList<>();
    for (Cue cue : generator.tables(TABLES).script()) {
      cues.add(cue);
      if (cue instanceof Cue.Send send && random.nextInt(15) == 0) {
        cues.add(
            new Cue.Send(
                REQUESTS, "request " + cues.size(), send.timestamp() + random.nextInt(-10, 30)));
      }
    }
    int unwatched = random.nextInt(TABLES.size());
    return new ObservedScript(
        cues, TABLES.stream().filter(table -> table != unwatched).toList(), random.nextInt(1, 40));
  }

  public ConsistentRead<Long> scan() {
    return CENSUS.scan();
  }

  public ConsistentRead<Long> fold() {
    return CENSUS.fold().every(Duration.ofMillis(period));
  }

  /** Asserts that the output of a job whose inputs have ended is that of a serial run. */
  public void check(
      List<Verdict> verdicts,
      IntFunction<List<?>> changes,
      List<Reading<Long>> scans,
      List<Reading<Long>> folds) {
    SerialExecutor serial = new SerialExecutor();
    List<Cue.Send> requests = new ArrayList<>();
    List<Census.Answer> answers = new ArrayList<>();
    SortedSet<Long> periodEnds = new TreeSet<>();
    long watermark = Long.MIN_VALUE;
    for (Cue cue : cues) {
      if (!(cue instanceof Cue.Send send)) {
        watermark = Math.max(watermark, ((Cue.Watermark) cue).timestamp());
        serial.play(cue);
      } else if (send.event() instanceof Program program) {
        serial.play(cue);
        if (send.timestamp() > watermark && program.reachesAShard()) {
          periodEnds.add(Census.endOfPeriod(send.timestamp(), period));
        }
      } else if (send.timestamp() > watermark) {
        requests.add(send);
      } else {
        answers.add(Census.Answer.late((String) send.event(), send.timestamp()));
      }
    }
    serial.play(new Cue.Watermark(Long.MAX_VALUE));
    History history = serial.history();
    requests.forEach(
        send -> answers.add(CENSUS.answer(history, (String) send.event(), send.timestamp())));

    Verdict.assertSame(verdicts, serial.verdicts());
    for (int table : watched) {
      assertThat(Delta.of(table, changes.apply(table)))
          .as("the changes of table %d", table)
          .isEqualTo(history.changes(table, watched));
    }
    assertThat(Census.answersIn(scans)).isNotEmpty().containsExactlyInAnyOrderElementsOf(answers);
    assertThat(Census.answersIn(folds))
        .isEqualTo(periodEnds.stream().map(end -> CENSUS.answer(history, null, end)).toList());
  }
}
