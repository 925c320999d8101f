/** Stand-ins for Flink's state and network, with the real serializers, for runs with no cluster. */
@NullMarked
package io.flinktsp.internal.memory;

import org.jspecify.annotations.NullMarked;
