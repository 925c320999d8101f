/** Routers: they pre-process an input's events, decide lateness and fill bundles. */
@NullMarked
package io.flinktsp.internal.route;

import org.jspecify.annotations.NullMarked;
