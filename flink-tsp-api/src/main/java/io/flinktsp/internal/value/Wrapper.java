package io.flinktsp.internal.value;

/**
 * Marks Flink's type for an immutable class of ours that holds users' values, one kind for each of
 * its generic parameters. Its serializer copies them with a {@link Copier}.
 */
public interface Wrapper {
  /** Tells whether a value also holds an exception, which the serializer's copy would share. */
  default boolean holdsException(Object value) {
    return false;
  }
}
