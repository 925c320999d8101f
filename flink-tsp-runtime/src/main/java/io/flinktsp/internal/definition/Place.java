package io.flinktsp.internal.definition;

import io.flinktsp.api.TspOptions;
import java.io.Serializable;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names a transaction or a read in a way that a later run can find it by. Events of one timestamp
 * are told apart by the checksum of their bytes, since their arrival is not the same twice.
 *
 * @param name that of the function or the read
 * @param timestamp null for any
 * @param checksum null for any
 */
public record Place(String name, @Nullable Long timestamp, @Nullable Long checksum)
    implements Serializable {
  private static final Pattern TEXT =
      Pattern.compile("(.+?)(?:@(-?[0-9]{1,19}))?(?:#([0-9a-f]{8}))?", Pattern.DOTALL);

  /** Reads an entry of {@link TspOptions#FAIL_EVENTS}, or throws. */
  static Place parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches() || (parts.group(2) == null && parts.group(3) == null)) {
      throw new IllegalArgumentException(
          "%s has the entry '%s', but each must be FUNCTION@TIMESTAMP#CHECKSUM, or lack only one of the last two parts"
              .formatted(TspOptions.FAIL_EVENTS.key(), text));
    }
    return new Place(
        parts.group(1),
        parts.group(2) == null ? null : Long.valueOf(parts.group(2)),
        parts.group(3) == null ? null : Long.valueOf(parts.group(3), 16));
  }

  /**
   * Tells whether this is one of the given transaction's names. Its checksum is worked out only if
   * that matters.
   */
  public boolean matches(long at, Supplier<@Nullable Long> itsChecksum) {
    return (timestamp == null || timestamp == at)
        && (checksum == null || checksum.equals(itsChecksum.get()));
  }

  @Override
  public String toString() {
    return name
        + (timestamp == null ? "" : "@" + timestamp)
        + (checksum == null ? "" : "#%08x".formatted(checksum));
  }
}
