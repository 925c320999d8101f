package io.flinktsp.internal.definition;

import io.flinktsp.api.Table;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Looks at what a user's function has captured. */
final class Closures {
  private Closures() {}

  /**
   * Returns the tables that serializing the object meets, and throws if it cannot be serialized.
   */
  static List<Table<?, ?>> tablesIn(Serializable object, String subject) {
    List<Table<?, ?>> tables = new ArrayList<>();
    try (ObjectOutputStream out = new TableFinder(tables)) {
      out.writeObject(object);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "%s cannot be sent to the cluster, because it holds something that is not serializable: %s"
              .formatted(subject, e.getMessage()),
          e);
    }
    return tables;
  }

  private static final class TableFinder extends ObjectOutputStream {
    private final List<Table<?, ?>> found;

    TableFinder(List<Table<?, ?>> found) throws IOException {
      super(OutputStream.nullOutputStream());
      this.found = found;
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object object) {
      if (object instanceof Table<?, ?> table) {
        found.add(table);
      }
      return object;
    }
  }
}
