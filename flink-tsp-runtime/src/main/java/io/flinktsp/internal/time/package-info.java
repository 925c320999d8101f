/**
 * Which watermarks a router sends, and when. Routers and shards learn about each other from a board
 * that they all report to. What it shows may be stale: it bears on when transactions run and on
 * what is late, but never on whether the shards agree.
 */
@NullMarked
package io.flinktsp.internal.time;

import org.jspecify.annotations.NullMarked;
