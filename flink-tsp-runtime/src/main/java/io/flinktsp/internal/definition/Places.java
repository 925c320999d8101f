package io.flinktsp.internal.definition;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.store.AccessError;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says where in the order a function or a read is, for failures and warnings. Any thread may call
 * this.
 */
public final class Places {
  private static final Logger LOG = LoggerFactory.getLogger(Places.class);

  private final Definition definition;
  private final Serializers serializers;

  public Places(Definition definition, Serializers serializers) {
    this.definition = definition;
    this.serializers = serializers;
  }

  /** Returns the entries of {@link TspOptions#FAIL_EVENTS} for a function or a read. */
  public List<Place> failing(String name) {
    return definition.settings().failEvents().stream()
        .filter(place -> place.name().equals(name))
        .toList();
  }

  /** Returns the checksum of an event, or null if it cannot be serialized. */
  public @Nullable Long checksumOf(int function, Object event) {
    try {
      CRC32 checksum = new CRC32();
      checksum.update(InstantiationUtil.serializeToByteArray(serializers.events(function), event));
      return checksum.getValue();
    } catch (IOException | RuntimeException | StackOverflowError e) {
      return null;
    }
  }

  /**
   * Returns the sentences that name a transaction, and the way past it.
   *
   * @param orderKey null if pre-process has yet to give it
   */
  public String describe(
      int function, Object event, long timestamp, @Nullable Long orderKey, boolean late) {
    String name = definition.functions().get(function).name();
    Long checksum = checksumOf(function, event);
    // Such an event has another timestamp on the next run.
    boolean moves = checksum != null && (late || definition.settings().time().byArrival());
    return "Function '%s' of '%s' was at the event with timestamp %d%s. %s"
        .formatted(
            name,
            definition.name(),
            timestamp,
            orderKey == null ? "" : " and order key " + orderKey,
            remedy(new Place(name, moves ? null : Long.valueOf(timestamp), checksum)));
  }

  /** The same for a read that is at a row. */
  public String describe(String read, long timestamp, String row) {
    return "Read '%s' of '%s', as of the timestamp %d, was at the %s. %s"
        .formatted(
            read, definition.name(), timestamp, row, remedy(new Place(read, timestamp, null)));
  }

  /**
   * Adds a description to what is about to fail the job, which keeps its type. The errors that the
   * JVM itself makes take no additions, so for those this throws a new one.
   */
  public static void attach(Throwable failure, Supplier<String> description) {
    if (!(failure instanceof InterruptedException || failure instanceof AccessError)) {
      String text = description.get();
      LOG.error("{} The failure: {}", text, failure.toString());
      failure.addSuppressed(new Note(text));
      if (failure.getSuppressed().length == 0
          && (failure instanceof StackOverflowError || failure instanceof OutOfMemoryError)) {
        Error same =
            failure instanceof StackOverflowError
                ? new StackOverflowError()
                : new OutOfMemoryError(failure.getMessage());
        same.initCause(failure).addSuppressed(new Note(text));
        throw same;
      }
    }
  }

  private static String remedy(Place place) {
    return "To fail it and go on, add '%s' to %s.".formatted(place, TspOptions.FAIL_EVENTS.key());
  }

  private static final class Note extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Note(String text) {
      super(text, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    }
  }
}
