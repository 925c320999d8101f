package io.flinktsp.internal.memory;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.value.Likeness;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A job that is given all that another is, and must emit the same. */
public final class SecondRun {
  private final Definition definition;
  private final LocalJob first;
  private final LocalJob second;

  /** How many records of each stream were found to be the same, by its description. */
  private final Map<String, Integer> compared = new HashMap<>();

  public SecondRun(Definition definition, LocalJob first, LocalJob second) {
    this.definition = definition;
    this.first = first;
    this.second = second;
  }

  public LocalJob job() {
    return second;
  }

  /** Throws at the first record in which the runs differ. */
  public void compare() {
    for (int input = 0; input < definition.functions().size(); input++) {
      compare(
          "function '" + definition.functions().get(input).name() + "'",
          first.outputs(input),
          second.outputs(input));
    }
    int stream = 0;
    for (String name : definition.streamTypes().keySet()) {
      compare("'" + name + "'", first.stream(stream), second.stream(stream));
      stream++;
    }
  }

  private void compare(String stream, List<?> firsts, List<?> seconds) {
    for (int at = compared.getOrDefault(stream, 0);
        at < Math.max(firsts.size(), seconds.size());
        at++) {
      Object one = at < firsts.size() ? firsts.get(at) : "nothing";
      Object other = at < seconds.size() ? seconds.get(at) : "nothing";
      if (!Likeness.holds(one, other)) {
        throw new IllegalStateException(
            "A function is not deterministic: %s gave %s in one run and %s in another. Take time from the transaction, and chance and all else from the event."
                .formatted(stream, one, other));
      }
    }
    compared.put(stream, firsts.size());
  }
}
