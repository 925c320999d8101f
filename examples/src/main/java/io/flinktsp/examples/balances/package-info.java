/** Commands that put the ledger's balances into a savepoint, and take them out of one. */
@NullMarked
package io.flinktsp.examples.balances;

import org.jspecify.annotations.NullMarked;
