package io.flinktsp.examples.ledger.input;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.mozilla.universalchardet.UniversalDetector;

/** Asks juniversalchardet how a file's text is encoded. */
public final class Encoding {
  /** What a decoder puts in the place of bytes that it cannot read. */
  static final char UNREADABLE = '\uFFFD';

  private static final int BYTE_ORDER_MARK_BYTES = 4;

  private Encoding() {}

  /** Returns the encoding that a byte-order mark gives, or else the user, or else the bytes. */
  public static Charset of(InputFile file, @Nullable String given, Consumer<String> notes)
      throws IOException {
    try (InputStream in = file.open()) {
      String found =
          given == null
              ? UniversalDetector.detectCharset(in)
              : UniversalDetector.detectCharsetFromBOM(in.readNBytes(BYTE_ORDER_MARK_BYTES));
      if (found != null && (found.startsWith("UTF") || found.equals("US-ASCII"))) {
        return Charset.forName(found);
      } else if (given != null) {
        return Charset.forName(given);
      }
    }
    // A few names are too little text to tell code pages apart, and a wrong one renames accounts.
    notes.accept(file.name() + " is not UTF-8, and is read as Windows-1252. See --encoding");
    return Charset.forName("windows-1252");
  }
}
