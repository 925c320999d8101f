package io.flinktsp.examples.ledger.input;

import java.io.Serializable;
import java.util.List;

/** The files, and all that a {@link Survey} found out about them. */
public final class Input implements Serializable {
  private static final long serialVersionUID = 1L;

  /** One file, with how to read it. */
  record Part(InputFile file, String charset, DecimalMark mark, long rows)
      implements Serializable {}

  private final List<Part> parts;
  private final ReadOptions options;
  private final TimeFloors floors;
  private final Batches batches;
  private final List<String> notes;

  Input(
      List<Part> parts,
      ReadOptions options,
      TimeFloors floors,
      Batches batches,
      List<String> notes) {
    this.parts = List.copyOf(parts);
    this.options = options;
    this.floors = floors;
    this.batches = batches;
    this.notes = List.copyOf(notes);
  }

  /** Returns the number of rows, valid or not. */
  public long rows() {
    return parts.stream().mapToLong(Part::rows).sum();
  }

  /** Returns a timestamp that is below those of all valid rows after the position, and the end. */
  public long watermarkAfter(long position) {
    return Math.min(floors.from(position + 1), Entry.END) - 1;
  }

  /** Returns the assumptions that the user should know of. */
  public List<String> notes() {
    return notes;
  }

  /** Tells whether any rows commit together. */
  public boolean hasBatches() {
    return batches.any();
  }

  Batches batches() {
    return batches;
  }

  List<Part> parts() {
    return parts;
  }

  ReadOptions options() {
    return options;
  }
}
