package io.flinktsp.internal.type;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.types.StringValue;

/**
 * How a type's bytes are laid out, without the names of its classes. State keeps this, so that a
 * later job can tell what it holds.
 *
 * @param names the names of the parts, an enum's constants, or whatever else the kind needs
 */
public record Structure(String kind, List<String> names, List<Structure> parts) {
  /** The kind whose names are constants, in the order of their numbers. */
  public static final String ENUM = "enum";

  public static final String GENERIC_RECORD = "GenericRecord";

  public static Structure of(String kind, Structure... parts) {
    return new Structure(kind, List.of(), List.of(parts));
  }

  /** Tells whether all bytes that were written under {@code stored} mean the same under this. */
  public boolean canRead(Structure stored) {
    int shared = kind.equals(ENUM) ? Math.min(names.size(), stored.names.size()) : names.size();
    return kind.equals(stored.kind)
        && names.subList(0, shared).equals(stored.names)
        && parts.size() == stored.parts.size()
        && IntStream.range(0, parts.size())
            .allMatch(i -> parts.get(i).canRead(stored.parts.get(i)));
  }

  /** Returns the paths of the fields, at any depth, that this has and {@code other} lacks. */
  public List<String> fieldsMissingFrom(Structure other) {
    List<String> missing = new ArrayList<>();
    for (int i = 0; kind.equals(other.kind) && i < parts.size(); i++) {
      String name = names.isEmpty() ? "" : names.get(i);
      int there = names.isEmpty() ? i : other.names.indexOf(name);
      if (there < 0) {
        missing.add(name);
      } else if (there < other.parts.size()) {
        for (String nested : parts.get(i).fieldsMissingFrom(other.parts.get(there))) {
          missing.add(name.isEmpty() ? nested : name + "." + nested);
        }
      }
    }
    return missing;
  }

  /** Returns the parts of a kind, at any depth below this. */
  public List<Structure> partsOfKind(String sought) {
    return parts.stream()
        .flatMap(
            part -> part.kind.equals(sought) ? Stream.of(part) : part.partsOfKind(sought).stream())
        .toList();
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(kind);
    out.writeInt(names.size());
    for (String name : names) {
      StringValue.writeString(name, out);
    }
    out.writeInt(parts.size());
    for (Structure part : parts) {
      part.write(out);
    }
  }

  public static Structure read(DataInput in) throws IOException {
    String kind = in.readUTF();
    List<String> names = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      names.add(StringValue.readString(in));
    }
    List<Structure> parts = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      parts.add(read(in));
    }
    return new Structure(kind, names, parts);
  }

  /** Describes the type for an error message. */
  @Override
  public String toString() {
    if (parts.isEmpty()) {
      return kind.equals(ENUM) ? kind + names : kind;
    }
    return IntStream.range(0, parts.size())
        .mapToObj(i -> (names.isEmpty() ? "" : names.get(i) + ": ") + parts.get(i))
        .collect(Collectors.joining(", ", kind + "(", ")"));
  }
}
