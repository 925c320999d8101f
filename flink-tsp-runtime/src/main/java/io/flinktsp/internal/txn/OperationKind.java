package io.flinktsp.internal.txn;

/** What a {@link OperationNode} does. */
enum OperationKind {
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

  OperationKind(boolean reads, boolean writes) {
    this.reads = reads;
    this.writes = writes;
  }

  boolean hasRow() {
    return reads || writes;
  }
}
