package io.flinktsp.internal.key;

/**
 * A key of a table that the library derives from a user's, such as an index.
 *
 * @param row the key of the user's row
 * @param part what the derived table adds to that, such as the indexed value
 */
public record DerivedKey(Object row, Object part) {}
