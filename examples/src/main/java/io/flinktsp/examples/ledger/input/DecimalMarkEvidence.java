package io.flinktsp.examples.ledger.input;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Settles what 1,234 or 1.234 means in one file from its other amounts, or refuses to guess. */
public final class DecimalMarkEvidence {
  private record Doubt(long line, Amount amount) {}

  private final Set<DecimalMark> proven = EnumSet.noneOf(DecimalMark.class);

  /** The first ambiguous amount that is written with each mark. */
  private final Map<DecimalMark, Doubt> doubts = new EnumMap<>(DecimalMark.class);

  /** Takes note of the amount on a line. */
  public void add(long line, Amount amount) {
    DecimalMark only = amount.onlyMark();
    if (only != null) {
      proven.add(only);
    } else if (amount.isAmbiguous()) {
      DecimalMark written = amount.text().contains(",") ? DecimalMark.COMMA : DecimalMark.POINT;
      doubts.putIfAbsent(written, new Doubt(line, amount));
    }
  }

  /**
   * Returns the mark for the file's ambiguous amounts.
   *
   * @param usual the mark that files of this format tend to have
   */
  public DecimalMark settle(String file, DecimalMark usual) {
    DecimalMark mark = proven.size() == 1 ? proven.iterator().next() : usual;
    doubts.forEach(
        (written, doubt) -> {
          if (!isSettled(written, mark, usual)) {
            throw new InputException(
                ("%s: amount %s could be %s or %s."
                        + " Say which with --decimal-mark point or --decimal-mark comma")
                    .formatted(
                        Text.place(file, doubt.line()),
                        Text.quote(doubt.amount().text()),
                        requireNonNull(doubt.amount().withPoint()).toPlainString(),
                        requireNonNull(doubt.amount().withComma()).toPlainString()));
          }
        });
    return mark;
  }

  private boolean isSettled(DecimalMark written, DecimalMark mark, DecimalMark usual) {
    if (proven.isEmpty()) {
      return written == DecimalMark.POINT && usual == DecimalMark.POINT;
    }
    // One stray "1,5" must not make every 1.234 of an ordinary CSV file a thousand times larger.
    return proven.size() == 1 && (written == mark || mark == usual);
  }
}
