/** Example jobs, which use only the library's public API. */
@NullMarked
package io.flinktsp.examples;

import org.jspecify.annotations.NullMarked;
