package io.flinktsp.shards;

import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Lets a test and the serialized functions of its job use the same object. */
final class Shared<T> implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final List<Object> OBJECTS = new CopyOnWriteArrayList<>();

  private final int index;

  Shared(T object) {
    synchronized (OBJECTS) {
      index = OBJECTS.size();
      OBJECTS.add(object);
    }
  }

  @SuppressWarnings("unchecked") // The constructor put a T there.
  T get() {
    return (T) OBJECTS.get(index);
  }
}
