/**
 * A payments service for several banks. Start with {@link io.flinktsp.examples.payments.Request}
 * and {@link io.flinktsp.examples.payments.Tables}; {@link
 * io.flinktsp.examples.payments.PaymentsJob} lists the functions. {@code Traffic} and {@code
 * PaymentsCommand} only try the service out. Amounts are cents, and times are epoch milliseconds.
 */
@NullMarked
package io.flinktsp.examples.payments;

import org.jspecify.annotations.NullMarked;
