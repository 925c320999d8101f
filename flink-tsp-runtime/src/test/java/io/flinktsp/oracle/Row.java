package io.flinktsp.oracle;

/** A key in the table at an index of {@link ModelTable#at}. */
record Row(int table, int key) {
  String keyText() {
    return ModelTable.textOf(ModelTable.at(table).key(key));
  }
}
