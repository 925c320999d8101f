package io.flinktsp.savepoint;

/** What all releases of a test's class have in common. */
public interface Evolving {
  long number();

  /** Sets the number, and whatever other fields the release has. */
  Evolving fill(long number);
}
