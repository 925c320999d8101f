/** The ledger: runs files of transfers as transactions, and writes outcomes and balances. */
@NullMarked
package io.flinktsp.examples.ledger;

import org.jspecify.annotations.NullMarked;
