package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.oracle.Census;
import io.flinktsp.oracle.Delta;
import io.flinktsp.oracle.History;
import io.flinktsp.oracle.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Checks that the merger has emitted, before a barrier, all changes and answers of a serial run up
 * to the frontier and no others.
 *
 * @param frontier on the serial run's clock
 */
record MergerAudit(Audit audit, Checkpoint checkpoint, History history, long frontier) {
  void check(Observation observation) {
    List<Integer> watched = observation.watched();
    for (int stream = 0; stream < watched.size(); stream++) {
      int table = watched.get(stream);
      List<Delta> expected =
          history.changes(table, watched).stream()
              .map(delta -> delta.at(audit.onOwnClock(delta.timestamp())))
              .toList();
      List<Delta> found = Delta.of(table, stream(stream));
      if (observation.mergers() == 1) {
        assertThat(found).as("the changes of table %d", table).isEqualTo(expected);
      } else {
        assertThat(byRow(found))
            .as("the changes of each row of table %d", table)
            .isEqualTo(byRow(expected));
      }
    }
    if (observation.requests()) {
      assertThat(Census.answersIn(stream(watched.size())))
          .as("the scans")
          .containsExactlyInAnyOrderElementsOf(scans(observation.census()));
    }
    if (observation.period() > 0) {
      assertThat(Census.answersIn(stream(observation.streams() - 1)))
          .as("the folds")
          .isEqualTo(folds(observation.census(), observation.period()));
    }
  }

  private static Map<String, List<List<Long>>> byRow(List<Delta> changes) {
    return changes.stream()
        .collect(
            Collectors.groupingBy(
                Delta::key,
                Collectors.mapping(
                    delta -> List.of(delta.timestamp(), delta.before(), delta.after()),
                    Collectors.toList())));
  }

  private List<Census.Answer> scans(Census census) {
    List<Census.Answer> answers = new ArrayList<>();
    for (Checkpoint.Reception reception : checkpoint.receptions()) {
      if (reception.send().event() instanceof String id) {
        long own = reception.send().timestamp();
        long at = audit.onSerialClock(own, reception.attempt());
        if (reception.late()) {
          answers.add(Census.Answer.late(id, own));
        } else if (at <= frontier) {
          answers.add(census.answer(history, id, at).at(own));
        }
      }
    }
    return answers;
  }

  private List<Census.Answer> folds(Census census, int period) {
    return checkpoint.receptions().stream()
        .filter(
            each -> !each.late() && each.send().event() instanceof Program p && p.reachesAShard())
        .map(
            each ->
                audit.onSerialClock(
                    Census.endOfPeriod(each.send().timestamp(), period), each.attempt()))
        .filter(end -> end <= frontier)
        .distinct()
        .sorted()
        .map(end -> census.answer(history, null, end).at(audit.onOwnClock(end)))
        .toList();
  }

  @SuppressWarnings("unchecked") // The caller knows what the stream has.
  private <T> List<T> stream(int stream) {
    return checkpoint.merged.stream()
        .filter(emitted -> emitted.stream() == stream)
        .map(emitted -> (T) emitted.record())
        .toList();
  }
}
