/** The one way by which transactions reach key pointer arrays and hybrid memory. */
@NullMarked
package io.flinktsp.internal.window.grouping;

import org.jspecify.annotations.NullMarked;
