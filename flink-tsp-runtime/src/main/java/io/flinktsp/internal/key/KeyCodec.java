package io.flinktsp.internal.key;

import io.flinktsp.api.Table;
import io.flinktsp.internal.type.Structure;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Turns the keys of one type into bytes and back. For one thread. */
public final class KeyCodec {
  private final Encoding encoding;
  private final KeyWriter out = new KeyWriter();

  private KeyCodec(Encoding encoding) {
    this.encoding = encoding;
  }

  /**
   * Returns the codec of a type, or throws if equal keys of it could have different bytes.
   *
   * @param owner whose keys they are, as a message names it
   */
  public static KeyCodec of(TypeInformation<?> type, String owner) {
    return new KeyCodec(Encodings.of(type, KeyPath.rootOf(owner)));
  }

  public static KeyCodec of(Table<?, ?> table) {
    return of(table.keyType(), "table '" + table.name() + "'");
  }

  /**
   * Tells whether keys of the class are encoded at all. The commonest ones stand for themselves.
   */
  public static boolean needsBytes(Class<?> keyClass) {
    return keyClass != Long.class && keyClass != Integer.class && keyClass != String.class;
  }

  /** Returns the body of a key's {@link RowKey}. */
  public @Nullable Object bodyOf(Object key) {
    if (key instanceof Long || key instanceof Integer) {
      return null;
    }
    return key instanceof String ? key : new KeyBytes(encode(key));
  }

  /** Returns what identifies the row with a user's key. */
  public RowKey rowKeyOf(Object key) {
    Object body = bodyOf(key);
    return new RowKey(RowKey.codeOf(key, body), body);
  }

  public byte[] encode(Object key) {
    write(key);
    out.writeScales();
    return out.toBytes();
  }

  /** Appends the key's bytes, and makes no array. */
  public void encode(Object key, DataOutput target) throws IOException {
    write(key);
    out.writeScales();
    target.write(out.array(), 0, out.length());
  }

  /**
   * Returns bytes that sort just before those of all keys that compare as equal to this one. There
   * are several such keys if it has a decimal.
   */
  public byte[] encodeBound(Object key) {
    write(key);
    return out.toBytes();
  }

  public Object decode(byte[] bytes) {
    return decode(bytes, 0, bytes.length);
  }

  public Object decode(byte[] bytes, int from, int to) {
    KeyReader in = new KeyReader(bytes, from, to);
    return encoding instanceof CompositeEncoding composite
        ? composite.readComponents(in)
        : encoding.read(in);
  }

  /** Returns what state has to keep, for a later job to know these bytes by. */
  public Structure structure() {
    return encoding.structure();
  }

  /**
   * Returns a codec that decodes today's keys from those that an earlier job stored, or null if
   * those are of another type.
   */
  public @Nullable KeyCodec reading(Structure stored) {
    Encoding earlier = encoding.reading(stored);
    return earlier == null ? null : new KeyCodec(earlier);
  }

  Encoding encoding() {
    return encoding;
  }

  /** The key itself is never null, so its first component needs nothing before it. */
  private void write(Object key) {
    out.clear();
    if (encoding instanceof CompositeEncoding composite) {
      composite.writeComponents(key, out);
    } else {
      encoding.write(key, out);
    }
  }
}
