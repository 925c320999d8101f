/** Routers: they pre-process an input's events, decide lateness and fill bundles. */
@NullMarked
package io.flinktsp.internal.router;

import org.jspecify.annotations.NullMarked;
