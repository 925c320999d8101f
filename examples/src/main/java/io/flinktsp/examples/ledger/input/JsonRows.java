package io.flinktsp.examples.ledger.input;

import io.flinktsp.examples.ledger.input.Lines.Line;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a JSON Lines file. Each line is parsed alone, so a broken one harms no other. */
final class JsonRows implements Rows {
  private final String file;
  private final Lines lines;
  private final JsonParsing json;

  JsonRows(String file, Lines lines, ColumnNames names) {
    this.file = file;
    this.lines = lines;
    this.json = new JsonParsing(names);
  }

  @Override
  public @Nullable Row next() throws IOException {
    Line line = lines.nextNotBlank();
    return line == null ? null : json.parse(line.text(), new Row(line.number()));
  }

  @Override
  public DecimalMark usualMark() {
    return DecimalMark.POINT;
  }

  @Override
  public List<String> finish() {
    json.checkColumns(file);
    return List.of();
  }
}
