/** The coprocessor: a TaskManager's pool of threads, shared by the shards of one job. */
@NullMarked
package io.flinktsp.internal.coprocessor;

import org.jspecify.annotations.NullMarked;
