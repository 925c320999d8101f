/** The machine's NUMA nodes as this process may use them, and the calls that put things on them. */
@NullMarked
package io.flinktsp.internal.numa;

import org.jspecify.annotations.NullMarked;
