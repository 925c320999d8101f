/**
 * Reads the ledger's files, twice. A {@link io.flinktsp.examples.ledger.input.Survey} goes through
 * them before the job starts and settles all that depends on a whole file. With what it found, an
 * {@link io.flinktsp.examples.ledger.input.EntryReader} in the job turns each row into an {@link
 * io.flinktsp.examples.ledger.input.Entry}. A {@link
 * io.flinktsp.examples.ledger.input.RecordReader} does the same for the records of a topic.
 */
@NullMarked
package io.flinktsp.examples.ledger.input;

import org.jspecify.annotations.NullMarked;
