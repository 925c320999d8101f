/** Copies and compares users' values without trusting their serializers. */
@NullMarked
package io.flinktsp.internal.value;

import org.jspecify.annotations.NullMarked;
