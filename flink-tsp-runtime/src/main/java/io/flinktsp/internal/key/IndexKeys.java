package io.flinktsp.internal.key;

import io.flinktsp.api.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes ranges of an index's entries from what a function gives: the partition's components, the
 * indexed value whole or as its components, and perhaps a row's key. For one thread.
 */
public final class IndexKeys implements KeyRanges {
  private final String subject;
  private final int partitionSize;
  private final Class<?> rowClass;
  private final Class<?> valueClass;
  private final CompositeEncoding value;
  private final List<CompositeEncoding.Component> restOfRow;

  /** The partition's, and then the value's. */
  private final List<KeyComponent> components = new ArrayList<>();

  private final KeyWriter out = new KeyWriter();

  /** Takes the index's hidden table, and how a message names the index. */
  public IndexKeys(Table<?, ?> entries, String subject) {
    this.subject = subject;
    DerivedKeyType type = (DerivedKeyType) entries.keyType();
    Encoding row = Encodings.of(type.rowType, KeyPath.rootOf(subject));
    Encoding part = Encodings.of(type.partType, KeyPath.rootOf(subject));
    List<CompositeEncoding.Component> ofRow = CompositeEncoding.around(row).components();
    partitionSize = type.placeAmong(ofRow.size());
    rowClass = type.rowType.getTypeClass();
    valueClass = type.partType.getTypeClass();
    value = CompositeEncoding.around(part);
    restOfRow = ofRow.subList(partitionSize, ofRow.size());
    components.addAll(KeyComponent.allOf(type.rowType, row).subList(0, partitionSize));
    components.addAll(KeyComponent.allOf(type.partType, part));
  }

  @Override
  public KeyRange rangeOf(@Nullable Object[] given) {
    out.clear();
    int at = 0;
    for (; at < Math.min(given.length, partitionSize); at++) {
      components.get(at).write(given[at], out, subject);
    }
    Object whole = at < given.length ? given[at] : null;
    if (whole != null && valueClass.isInstance(whole)) {
      value.writeComponents(whole, out);
      at++;
    } else {
      for (; at < Math.min(given.length, components.size()); at++) {
        components.get(at).write(given[at], out, subject);
      }
    }
    Object row = at == given.length - 1 ? given[at] : null;
    if (row != null && rowClass.isInstance(row)) {
      restOfRow.forEach(rest -> rest.encoding().writeNullable(rest.getter().get(row), out));
    } else if (at < given.length) {
      throw new IllegalArgumentException(
          "An entry of %s has the components %s and then a row's key, but was given %s"
              .formatted(
                  subject,
                  components.stream().map(KeyComponent::name).toList(),
                  Arrays.deepToString(given)));
    }
    return KeyRange.withPrefix(out.toBytes());
  }

  /** Returns all entries that have the partition and the value of this one. */
  public KeyRange withValueOf(byte[] entry) {
    KeyReader in = new KeyReader(entry, 0, entry.length);
    components
        .subList(0, partitionSize)
        .forEach(component -> component.encoding().readNullable(in));
    value.components().forEach(component -> component.encoding().readNullable(in));
    return KeyRange.withPrefix(Arrays.copyOf(entry, in.position()));
  }
}
