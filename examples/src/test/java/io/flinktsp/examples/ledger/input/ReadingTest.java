package io.flinktsp.examples.ledger.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest {
  private static final String HEADER = "time,from,to,amount\n";
  private static final String CLEAN = HEADER + "1,,José,1234.5\n2,José,bob,7\n";
  private static final List<String> CLEAN_ROWS = List.of(">José 1234.5", "José>bob 7");

  @TempDir Path folder;
  private ReadOptions options =
      new ReadOptions(new ColumnNames(Column.OF_TRANSFERS, Map.of()), null, null, null);
  private Input input;

  static List<String> spellingsOfTheCleanFile() {
    return List.of(
        CLEAN,
        CLEAN.strip(),
        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('\n', '\r'),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(',', '|'),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("1234.5", "１２３４．５"),
        "sep=;\n" + CLEAN.replace(',', ';').replace("1234.5", "1.234,5"),
        "\"Transfers, March\n\n,,,\nTime,FROM,To,Amount\n\n1,,José,1234.5\n,,,\n \n2,José,bob,7\n",
        HEADER + "1,,José,1234.5\n\uFEFF" + HEADER + "2,José,bob,7\n",
        HEADER + "\"1\", \"\", \"José\", \"1,234.5\"\n2,José,bob,7,\n",
        "amount,to,from,time,memo\n1234.5,José,,1,\"say \"\"hi\"\",\n\nbye\n\"\n7,bob,José,2\n",
        """
        {"time": 1, "to": "José", "amount": 1234.5, "more": {"amount": [1]}}

        {"Time": "2", "From": "José", "To": "bob", "Amount": "7"}
        """);
  }

  @ParameterizedTest
  @MethodSource("spellingsOfTheCleanFile")
  void readsFilesAsPeopleSaveThem(String text) throws IOException {
    assertThat(read(text)).isEqualTo(CLEAN_ROWS);
    assertThat(input.notes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "X-UTF-32LE-BOM", "cp1252"})
  void detectsTheEncoding(String charset) throws IOException {
    assertThat(read(CLEAN.getBytes(Charset.forName(charset)))).isEqualTo(CLEAN_ROWS);
  }

  @Test
  void saysWhenItGuessesTheEncodingAndTakesAnother() throws IOException {
    byte[] russian = (HEADER + "1,,Иван,5\n").getBytes(Charset.forName("cp1251"));
    read(russian);
    assertThat(input.notes()).singleElement().asString().contains("Windows-1252", "--encoding");

    options = new ReadOptions(options.columns(), null, null, "cp1251");
    assertThat(read(russian)).containsExactly(">Иван 5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
  void utf16WithNoByteOrderMarkMustBeNamed(String charset) throws IOException {
    byte[] bytes = CLEAN.getBytes(Charset.forName(charset));
    assertThatThrownBy(() -> read(bytes)).hasMessageContaining("--encoding");

    options = new ReadOptions(options.columns(), null, null, charset);
    assertThat(read(bytes)).isEqualTo(CLEAN_ROWS);
    assertThat(read(("\uFEFF" + CLEAN).getBytes(UTF_8))).isEqualTo(CLEAN_ROWS);
  }

  @Test
  void aDamagedByteIsNotedAndCostsOnlyItsRowOnceTheEncodingIsNamed() throws IOException {
    byte[] bytes = (CLEAN + "3,,x?,1").getBytes(UTF_8);
    bytes[bytes.length - 3] = (byte) 0xFF;
    read(bytes);
    assertThat(input.notes()).singleElement().asString().contains("is not UTF-8");

    options = new ReadOptions(options.columns(), null, null, "UTF-8");
    assertThat(read(bytes)).hasSize(3).containsAll(CLEAN_ROWS).last().asString().contains("bytes");
  }

  @Test
  void badRowsNameTheirLineAndLeaveTheOthers() throws IOException {
    assertThat(read(HEADER + "1,a,b\n2,a,b,1,234\n3,,,5\n\n,a,b,5\n6,a,b,-1\n7,a,b,\n8,a,b,9\n"))
        .containsExactly(
            "in, line 2: the header has 4 cells, but this row has 3",
            "in, line 3: the header has 4 cells, but this row has 5",
            "in, line 4: from and to are both empty",
            "in, line 6: time is empty",
            "in, line 7: amount '-1' is negative",
            "in, line 8: amount is empty",
            "a>b 9");
  }

  @Test
  void anAmountSplitByItsCommaIsNotTakenForASpareCell() throws IOException {
    assertThat(read("time,from,to,amount,memo\n1,a,b,1,234,\n"))
        .containsExactly("in, line 2: the header has 5 cells, but this row has 6");
  }

  @ParameterizedTest
  @ValueSource(strings = {"3,a,b,3", "3,\"a\",b,3", "3,a\",b,3"})
  void anOpenQuoteSwallowsNoRow(String last) throws IOException {
    assertThat(read(HEADER + "1,\"a,b,1\n2,a,b,2\n" + last))
        .hasSize(3)
        .startsWith("in, line 2: a quote is opened but not closed", "a>b 2");
  }

  @Test
  void whatLooksLikeARowInsideAMemoIsPointedOutAndNotRun() throws IOException {
    assertThat(read("time,from,to,amount,memo\n1,a,b,1,\"x\n2,a,b,2,y\"\n3,a,b,-3,z\n"))
        .containsExactly("a>b 1", "in, line 4: amount '-3' is negative");
    assertThat(input.notes()).singleElement().asString().contains("line 2", "runs on to line 3");
  }

  @Test
  void aBrokenJsonLineSwallowsNoOther() throws IOException {
    String good = "{\"time\":1,\"from\":\"a\",\"to\":null,\"amount\":5}";
    String lines =
        String.join(
            "\n",
            "{\"time\":1,\"from\":\"a",
            good,
            "[1]",
            good + good,
            good.replace("5", "true"),
            good.replace("5", "5,\"amount\":6"),
            good);
    assertThat(read(lines))
        .containsExactly(
            "in, line 1: not valid JSON: the line ends too soon",
            "a> 5",
            "in, line 3: not a JSON object",
            "in, line 4: more than one JSON value on the line",
            "in, line 5: amount is neither a string nor a number",
            "in, line 6: amount is given twice",
            "a> 5");
  }

  @Test
  void jsonNumbersAreExactAtAnyLength() throws IOException {
    String amount = "9".repeat(3000) + ".000000000000000001";
    assertThat(read("{\"time\":1,\"from\":null,\"to\":7,\"amount\":" + amount + "}"))
        .containsExactly(">7 " + amount);
  }

  @Test
  void otherAmountsSettleAnAmbiguousOne() throws IOException {
    assertThat(amounts(',', "1.234")).containsExactly("1.234");
    assertThat(amounts(',', "1,234", "0.5")).containsExactly("1234", "0.5");
    assertThat(amounts(',', "1,234", "0,5")).containsExactly("1.234", "0.5");
    assertThat(amounts(';', "1.234", "1,234", "0,5")).containsExactly("1234", "1.234", "0.5");
    assertThat(amounts(';', "1.234", "0.5")).containsExactly("1.234", "0.5");
  }

  @Test
  void anAmountThatNothingSettlesStopsTheRunUntilTheUserDecides() throws IOException {
    assertThatThrownBy(() -> amounts(',', "5", "1,234"))
        .hasMessageContainingAll("line 3", "'1,234' could be 1234 or 1.234", "--decimal-mark");
    assertThatThrownBy(() -> amounts(';', "1.234")).hasMessageContaining("--decimal-mark");
    assertThatThrownBy(() -> amounts(',', "1.234", "1,5")).hasMessageContaining("--decimal-mark");

    options = new ReadOptions(options.columns(), DecimalMark.COMMA, null, null);
    assertThat(amounts(',', "1,234", "1.234")).containsExactly("1.234", "1234");
  }

  @Test
  void numbersAndDatesMixOnlyWithAUnit() throws IOException {
    String text = HEADER + "1700000001,,a,1\n2023-11-14T22:13:20Z,,b,1\n";
    assertThatThrownBy(() -> read(text)).hasMessageContainingAll("line 2", "line 3", "--time-unit");

    options = new ReadOptions(options.columns(), null, EpochUnit.S, null);
    assertThat(entries(text.getBytes(UTF_8)))
        .extracting(Entry::timestamp)
        .containsExactly(1_700_000_001_000L, 1_700_000_000_000L);
  }

  @Test
  void pointsOutAssumptionsAboutOffsetsAndNullWords() throws IOException {
    read(HEADER + "2025-01-01 10:00,NULL,a,1\n2025-01-01T10:00+02:00,,a,1\n");
    assertThat(input.notes())
        .satisfiesExactly(
            note -> assertThat(note).contains("'NULL' is read as an account"),
            note -> assertThat(note).contains("UTC"));
  }

  @Test
  void mapsColumnsAndNamesRowsThatHaveNoId() throws IOException {
    var names =
        new ColumnNames(Column.OF_TRANSFERS, Map.of(Column.TIME, "id", Column.AMOUNT, "net_value"));
    options = new ReadOptions(names, null, null, null);
    assertThat(entries("id,from,to,amount,Net Value\n4,a,b,1,2\n".getBytes(UTF_8)))
        .singleElement()
        .satisfies(
            entry -> assertThat(entry.amount()).isEqualByComparingTo("2"),
            entry -> assertThat(entry.id()).isEqualTo(folder.resolve("in") + ":2"));
  }

  @Test
  void separatorsInANameDoNotMatterUnlessAnotherFitsBetter() throws IOException {
    options =
        new ReadOptions(
            new ColumnNames(Column.OF_TRANSFERS, Map.of(Column.AMOUNT, "net_value")),
            null,
            null,
            null);

    assertThat(read("time,From_,t-o,netValue\n1,a,b,2\n")).containsExactly("a>b 2");
    assertThat(read("_time,time,from,to,netvalue,Net Value\nx,1,a,b,2,3\n"))
        .containsExactly("a>b 3");
    assertThat(read("{\"_id\":{\"oid\":1},\"time\":1,\"from\":\"a\",\"to\":\"b\",\"NetValue\":4}"))
        .containsExactly("a>b 4");
    assertThatThrownBy(() -> read("time,from,to,netvalue,netValue\n"))
        .hasMessageContaining("two columns for amount");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Größe", "Conceição", "Þór", "O’Brien", "5 €", "Núñez", "Œuvre"})
  void aRareNameAtTheEndKeepsItsLetters(String name) throws IOException {
    String text = HEADER + "1,,ann,5\n".repeat(5_000) + "2,," + name + ",7\n";
    for (String charset : List.of("UTF-8", "cp1252")) {
      assertThat(read(text.getBytes(Charset.forName(charset)))).endsWith(">" + name + " 7");
    }
  }

  @Test
  void filesThatCannotBeRunSayWhy() {
    assertThatThrownBy(() -> read("Title\ntime;payer;to;amount\n1;a;b;1\n"))
        .hasMessageContainingAll("no column 'from'", "'payer'", "--columns from=NAME");
    assertThatThrownBy(() -> read("{\"time\":1,\"payer\":\"a\",\"to\":\"b\",\"amount\":1}"))
        .hasMessageContainingAll("no column 'from'", "'payer'");
    assertThatThrownBy(() -> read("time,from,to,amount,Amount\n"))
        .hasMessageContaining("two columns for amount");
    assertThatThrownBy(() -> read("[\n{\"time\": 1}\n]")).hasMessageContaining("JSON document");
    assertThatThrownBy(() -> read("PK\3\4\24\0...")).hasMessageContaining("spreadsheet");
    assertThatThrownBy(() -> read("\n")).hasMessageContaining("is empty");
    assertThatThrownBy(() -> new ColumnNames(Column.OF_TRANSFERS, Map.of(Column.FROM, "to")))
        .hasMessageContaining("both from and to");

    options =
        new ReadOptions(
            new ColumnNames(Column.OF_TRANSFERS, Map.of(Column.ASSET, "coin")), null, null, null);
    assertThatThrownBy(() -> read(CLEAN)).hasMessageContaining("no column 'coin'");
  }

  @Test
  void aNewReaderResumesAtAnyPosition() throws IOException {
    Path first = Files.writeString(folder.resolve("first"), CLEAN + "bad\n");
    Path empty = Files.writeString(folder.resolve("empty.jsonl"), "");
    Path last = Files.writeString(folder.resolve("last"), CLEAN);
    List<Entry> all = entries(List.of(first, empty, last));

    assertThat(all).hasSize(5);
    for (Entry entry : all) {
      EntryReader reader = new EntryReader(input);
      assertThat(reader.map(entry.position())).isEqualTo(entry);
      reader.close();
    }
  }

  @Test
  void watermarksAreBelowAllLaterRowsAndStillAdvance() throws IOException {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder(HEADER);
    for (int i = 0; i < 70_001; i++) {
      text.append(i - random.nextInt(500)).append(i % 97 == 0 ? ",,,\n" : ",,a,1\n");
    }
    List<Entry> entries = entries(text.toString().getBytes(UTF_8));

    long lowestLater = Long.MAX_VALUE;
    for (int i = entries.size() - 1; i >= 0; i--) {
      assertThat(input.watermarkAfter(i)).isLessThan(lowestLater).isGreaterThan(i / 2 - 300L);
      if (entries.get(i).isValid()) {
        lowestLater = Math.min(lowestLater, entries.get(i).timestamp());
      }
    }
  }

  private List<String> amounts(char delimiter, String... amounts) throws IOException {
    StringBuilder text = new StringBuilder(HEADER.replace(',', delimiter));
    for (String amount : amounts) {
      text.append("1,,a,".replace(',', delimiter)).append('"').append(amount).append("\"\n");
    }
    return read(text.toString()).stream().map(row -> row.replace(">a ", "")).toList();
  }

  private List<String> read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private List<String> read(byte[] bytes) throws IOException {
    return entries(bytes).stream()
        .map(
            entry ->
                entry.isValid()
                    ? entry.from() + ">" + entry.to() + " " + entry.amount().toPlainString()
                    : entry.problem().replace(folder.resolve("in").toString(), "in"))
        .toList();
  }

  private List<Entry> entries(byte[] bytes) throws IOException {
    return entries(List.of(Files.write(folder.resolve("in"), bytes)));
  }

  private List<Entry> entries(List<Path> files) throws IOException {
    input = Survey.of(files.stream().map(InputFile::of).toList(), options, rows -> {});
    EntryReader reader = new EntryReader(input);
    List<Entry> entries = new ArrayList<>();
    for (long position = 0; position < input.rows(); position++) {
      entries.add(reader.map(position));
    }
    reader.close();
    return entries;
  }
}
