package io.flinktsp.examples.ledger.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds out how a file's text is encoded. */
public final class Encoding {
  /** What a decoder puts in the place of bytes that it cannot read. */
  public static final char UNREADABLE = '\uFFFD';

  static final Charset FALLBACK = Charset.forName("windows-1252");

  private static final int HEAD_BYTES = 512;
  private static final Map<String, String> SIGNATURES =
      Map.of(
          "PK\3\4", "a spreadsheet or a zip archive",
          "\320\317\21\340", "an Excel workbook",
          "\37\213", "compressed with gzip",
          "PAR1\25", "a Parquet file",
          "%PDF-", "a PDF file");

  private Encoding() {}

  /** Returns the encoding that a byte-order mark gives, or else the user, or else the bytes. */
  public static Charset of(InputFile file, @Nullable String given) throws IOException {
    String head;
    try (InputStream in = file.open()) {
      head = new String(in.readNBytes(HEAD_BYTES), ISO_8859_1);
    }
    SIGNATURES.forEach(
        (signature, kind) -> {
          if (head.startsWith(signature)) {
            throw new InputException(
                file.name() + " is " + kind + ", but the ledger reads plain CSV or JSON Lines");
          }
        });
    if (head.startsWith("\357\273\277")) {
      return UTF_8;
    } else if (head.startsWith("\377\376\0\0") || head.startsWith("\0\0\376\377")) {
      return Charset.forName("UTF-32");
    } else if (head.startsWith("\377\376")) {
      return UTF_16LE;
    } else if (head.startsWith("\376\377")) {
      return UTF_16BE;
    } else if (given != null) {
      return Charset.forName(given);
    } else if (head.chars().filter(c -> c == 0).count() > head.length() / 4) {
      // In UTF-16, one half of each ASCII character is zero.
      return head.lastIndexOf('\0') % 2 == 1 ? UTF_16LE : UTF_16BE;
    }
    return isMostlyUtf8(file) ? UTF_8 : FALLBACK;
  }

  /** A few damaged bytes should cost their own rows, and not garble the names in all others. */
  private static boolean isMostlyUtf8(InputFile file) throws IOException {
    long balance = 0;
    char[] buffer = new char[1 << 16];
    try (Reader reader = new InputStreamReader(file.open(), UTF_8)) {
      for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
        for (int i = 0; i < count; i++) {
          if (buffer[i] > Byte.MAX_VALUE) {
            balance += buffer[i] == UNREADABLE ? -1 : 1;
          }
        }
      }
    }
    return balance >= 0;
  }
}
