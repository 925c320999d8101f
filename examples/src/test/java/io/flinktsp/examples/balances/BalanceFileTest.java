package io.flinktsp.examples.balances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.examples.ledger.Decimals;
import io.flinktsp.examples.ledger.Transfers.Holding;
import io.flinktsp.examples.ledger.input.Column;
import io.flinktsp.examples.ledger.input.ColumnNames;
import io.flinktsp.examples.ledger.input.InputException;
import io.flinktsp.examples.ledger.input.InputFile;
import io.flinktsp.savepoint.StoredRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BalanceFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "account,balance\nann,1234.5\nbob,-2\n",
        "account,balance\nann,1234.5\nbob,(2.00)\n",
        "account,balance\nann,1234.5\nbob,2-\n",
        "account,balance,\nann,1234.5,new\nbob,-2,\n",
        "Opening balances\r\n\r\n Account ;BALANCE;\r\nann;1.234,5;\r\n;;\r\nbob;\u22122;\r\n",
        "memo\tbalance\taccount\n\"two\nlines\"\t1,234.50\tann\nmemo\tbalance\taccount\n\t-2\tbob",
        "{\"account\":\"ann\",\"balance\":1234.5,\"x\":[1]}\n{\"account\":\"bob\",\"balance\":\"-2\"}"
      })
  void filesAreReadAsPeopleSaveThem(String text) throws IOException {
    assertThat(read(text, Map.of())).containsExactly("ann//1234.5", "bob//-2");
  }

  @Test
  void columnsMayHaveOtherNames() throws IOException {
    assertThat(
            read(
                "iban,account,ccy,balance\nDE1,x,EUR,5",
                Map.of(Column.ACCOUNT, "IBAN", Column.ASSET, "ccy")))
        .containsExactly("DE1/EUR/5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "name,balance~ann,1 | has no column 'account', only 'name', 'balance'",
        "account,balance,balance~ann,1,2 | line 1: the header has two columns for balance",
        "account,balance~ann,1~bob, | line 3: balance is empty",
        "account,balance~,1 | line 2: account is empty",
        "account,balance~ann,--1 | '--1' is ",
        "account,balance~ann,$5 | line 2: amount '$5' is not a decimal number",
        "account,balance,memo~ann,1,234, | line 2: the header has 3 cells, but this row has 4",
        "account,balance~ann,\"1,234\" | --decimal-mark",
        "account,balance~\"ann,1~bob,2 | line 2: a quote is opened but not closed",
        "account,balance,memo~ann,1,\"x~bob,2,y\" | line 2: a quoted cell runs on to line 3",
        "account,balance~ann,1~Total,1 | ends with a row named 'Total'",
        "[{\"account\":\"ann\"}] | is a JSON document",
        "{\"account\":\"ann\",\"balance\":1}~{\"account\":\"bob\"} | line 2: it lacks",
        "{\"account\":true,\"balance\":1} | account is neither a string nor a number",
        "{\"account\":\"ann\",\"balance\":1 | line 1: not valid JSON",
        "~ | is empty"
      })
  void oneBadRowRefusesTheFile(String text, String message) {
    assertThatThrownBy(() -> read(text.replace('~', '\n'), Map.of()))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  private List<String> read(String text, Map<Column, String> names) throws IOException {
    InputFile file = InputFile.of(Files.writeString(folder.resolve("balances"), text));
    List<StoredRow<Holding, BigDecimal>> rows = new ArrayList<>();
    BalanceFile.checked(
            new BalanceFile.Source(file, "UTF-8", new ColumnNames(Column.OF_BALANCES, names), null))
        .read(new ListCollector<>(rows));
    return rows.stream()
        .map(r -> r.key().account() + "/" + r.key().asset() + "/" + Decimals.format(r.value()))
        .toList();
  }
}
