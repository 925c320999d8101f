/**
 * The way in: {@link io.flinktsp.TransactionalOperator} for jobs and {@link io.flinktsp.TestDriver}
 * for unit tests. Nothing under {@code io.flinktsp.internal} is for users.
 */
@NullMarked
package io.flinktsp;

import org.jspecify.annotations.NullMarked;
