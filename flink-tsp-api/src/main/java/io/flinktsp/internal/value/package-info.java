/** Copies and compares users' values without trusting their serializers, and wraps their types. */
@NullMarked
package io.flinktsp.internal.value;

import org.jspecify.annotations.NullMarked;
