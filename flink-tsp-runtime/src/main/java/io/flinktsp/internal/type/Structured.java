package io.flinktsp.internal.type;

/** A serializer's snapshot that says by itself how its bytes are laid out. */
public interface Structured {
  Structure structure();
}
