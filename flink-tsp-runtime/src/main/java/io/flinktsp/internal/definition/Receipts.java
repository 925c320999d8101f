package io.flinktsp.internal.definition;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Idempotency;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * The first outcomes of an idempotent function, in a table of its own that users do not see. An id
 * is one more declared key, so the order, loans and snapshots treat it like any row.
 *
 * <p>A receipt is an outcome that has the payload's fingerprint in place of the event.
 */
public final class Receipts {
  private static final int FINGERPRINT_BYTES = 16;

  private final Idempotency<Object> idempotency;
  private final int table;
  private final long retentionMillis;
  private final MessageDigest digest;

  @SuppressWarnings("unchecked") // It is given the function's own events only.
  private Receipts(Idempotency<?> idempotency, int table) {
    this.idempotency = (Idempotency<Object>) idempotency;
    this.table = table;
    retentionMillis = TimeUnit.MILLISECONDS.convert(idempotency.retention());
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  /** Returns an input's receipts for one thread, or null if its function is not idempotent. */
  public static @Nullable Receipts of(Definition definition, int input) {
    TransactionFunction<?, ?> function = definition.functions().get(input);
    return function
        .idempotency()
        .map(rule -> new Receipts(rule, definition.tableNames().indexOf(tableName(function))))
        .orElse(null);
  }

  static Table<?, ?> tableOf(TransactionFunction<?, ?> function) {
    return Table.of(
        tableName(function), Types.STRING, Outcome.type(Types.STRING, function.resultType()));
  }

  /** Returns the index of the table. Its key, if declared, is a transaction's last. */
  public int table() {
    return table;
  }

  public @Nullable String idOf(Object event) {
    return idempotency.idOf(event);
  }

  public String fingerprintOf(Object event) {
    String payload = requireNonNull(idempotency.payloadOf(event), "An event's payload is null");
    // Chars as they are: an encoder would make all unpaired surrogates one.
    ByteBuffer chars = ByteBuffer.allocate(Character.BYTES * payload.length());
    chars.asCharBuffer().put(payload);
    byte[] hash = Arrays.copyOf(digest.digest(chars.array()), FINGERPRINT_BYTES);
    return Base64.getEncoder().withoutPadding().encodeToString(hash);
  }

  /** Tells whether a receipt no longer counts at a timestamp, nor at any later one. */
  public boolean isExpired(Object receipt, long timestamp) {
    long issued = ((Outcome<?, ?>) receipt).timestamp();
    return timestamp > issued && Long.compareUnsigned(timestamp - issued, retentionMillis) > 0;
  }

  /** Returns a committed, rejected or failed outcome with another event in it. */
  public static Outcome<Object, Object> withEvent(
      Outcome<?, ?> outcome, Object event, long timestamp) {
    return switch (outcome.status()) {
      case COMMITTED -> Outcome.committed(event, timestamp, outcome.result());
      case REJECTED -> Outcome.rejected(event, timestamp, requireNonNull(outcome.reason()));
      default -> Outcome.failed(event, timestamp, requireNonNull(outcome.exception()));
    };
  }

  private static String tableName(TransactionFunction<?, ?> function) {
    return function.name() + ".ids";
  }
}
