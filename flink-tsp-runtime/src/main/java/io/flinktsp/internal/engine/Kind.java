package io.flinktsp.internal.engine;

/** What a {@link Node} does. */
enum Kind {
  CONSTANT(false, false),
  MAP(false, false),
  WITH(false, false),
  ALL(false, false),
  READ(true, false),
  FIND(true, false),
  WRITE(false, true),
  WRITE_FROM(false, true),
  MODIFY(true, true),
  MODIFY_WITH(true, true),
  DELETE(true, true);

  final boolean reads;
  final boolean writes;

  Kind(boolean reads, boolean writes) {
    this.reads = reads;
    this.writes = writes;
  }

  boolean hasRow() {
    return reads || writes;
  }
}
