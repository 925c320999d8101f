package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.input.Amount;
import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.Encoding;
import io.flinktsp.examples.ledger.input.InvalidRow;
import io.flinktsp.examples.ledger.input.Text;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text of one balance.
 *
 * @param isJsonNumber whether the balance has a decimal point whatever the file's strings use
 */
record Cells(String account, String asset, String balance, boolean isJsonNumber) {
  /** Accountants also write (5) and 5-. */
  private static final Pattern NEGATIVE =
      Pattern.compile("-([\\d.,].*)|\\(([\\d.,].*)\\)|([\\d.,].*)-");

  static Cells of(List<String> row, Map<Field, Integer> fields, boolean isJsonNumber)
      throws InvalidRow {
    Cells cells =
        new Cells(
            cell(row, fields, Field.ACCOUNT),
            cell(row, fields, Field.ASSET),
            Text.narrow(cell(row, fields, Field.BALANCE)).replace('\u2212', '-'),
            isJsonNumber);
    if (cells.account.isEmpty() || cells.balance.isEmpty()) {
      throw new InvalidRow((cells.account.isEmpty() ? Field.ACCOUNT : Field.BALANCE) + " is empty");
    }
    return cells;
  }

  /** An account may be overdrawn, which the amount of a transfer cannot be. */
  boolean isNegative() {
    return NEGATIVE.matcher(balance).matches();
  }

  Amount magnitude(@Nullable DecimalMark given) throws InvalidRow {
    Matcher negative = NEGATIVE.matcher(balance);
    String digits = negative.matches() ? negative.replaceFirst("$1$2$3") : balance;
    return Amount.parse(digits, isJsonNumber ? DecimalMark.POINT : given);
  }

  private static String cell(List<String> row, Map<Field, Integer> fields, Field field)
      throws InvalidRow {
    Integer index = fields.get(field);
    String text = index == null ? "" : Text.trim(row.get(index));
    if (text.indexOf(Encoding.UNREADABLE) >= 0) {
      throw new InvalidRow(Text.quote(text) + " has bytes that the file's encoding does not allow");
    }
    return text;
  }
}
