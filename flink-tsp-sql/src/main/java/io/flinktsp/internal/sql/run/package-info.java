/** What a compiled body is made of. All of it is serializable, and each thread has its own copy. */
@NullMarked
package io.flinktsp.internal.sql.run;

import org.jspecify.annotations.NullMarked;
