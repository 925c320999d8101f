/**
 * Hybrid memory: puts key pointer arrays on high-bandwidth memory (HBM) where there is some, and
 * everything else on DRAM.
 */
@NullMarked
package io.flinktsp.internal.window.hybrid;

import org.jspecify.annotations.NullMarked;
