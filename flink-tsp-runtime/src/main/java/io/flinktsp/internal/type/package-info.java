/** What the library needs to know about users' types, beyond what Flink says of them. */
@NullMarked
package io.flinktsp.internal.type;

import org.jspecify.annotations.NullMarked;
